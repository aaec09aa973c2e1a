"""The stock ships, as URDF files."""
