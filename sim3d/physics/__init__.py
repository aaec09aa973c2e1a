"""Rigid bodies, and the boundary with the physics engine."""
