"""Makes flyable ships of meshes and of URDF files from elsewhere."""
