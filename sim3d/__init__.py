"""A 3D spaceship simulator: thrusters, autopilots and docking by real contact."""

from sim3d.errors import Sim3dError

__all__ = ["Sim3dError"]
