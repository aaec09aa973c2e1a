"""The boundary with pybullet."""
