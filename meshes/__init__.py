"""The stock ships' meshes, and the script that makes them."""
