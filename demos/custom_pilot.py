"""A pilot of your own: the 10 kg free-flyer circles the capsule to inspect it, nose always inward.

A pilot is any object with `done`, `failure` and `update(ship, dt)`.
"""

import math

import numpy as np

import sim3d
from sim3d.spatial import to_matrix
from sim3d.view import Viewer

UP = np.array([0.0, 0.0, 1.0])


class Circle:
    stage = "circling"
    failure = None

    def __init__(self, target, radius, period):
        self.target, self.radius, self.rate = target, radius, 2 * math.pi / period
        self.angle, self.done = 0.0, False

    def update(self, ship, dt):
        self.angle += self.rate * dt
        self.done = self.angle >= 2 * math.pi
        outward = np.array([math.cos(self.angle), math.sin(self.angle), 0.0])
        axes = to_matrix(ship.orientation)

        # A spring and a damper pull toward the place on the circle, and toward the attitude there.
        miss = self.target.position + self.radius * outward - ship.position
        slip = self.rate * self.radius * np.cross(UP, outward) - ship.velocity
        acceleration = 0.04 * miss + 0.4 * slip - self.rate**2 * self.radius * outward
        tilt = np.cross(axes[:, 0], -outward) + np.cross(axes[:, 2], UP)
        turn = 0.25 * tilt + self.rate * UP - ship.angular_velocity

        # The array finds the thrusters that give this force and torque, in the body frame.
        ship.thrusters.steer(ship.mass * axes.T @ acceleration, ship.inertia @ axes.T @ turn)


with sim3d.World() as world:
    capsule = world.add("capsule")
    flyer = world.add("freeflyer", position=(10, 0, 0), orientation=(0, 0, 1, 0))
    pilot = flyer.pilot = Circle(capsule, radius=10, period=240)

    with Viewer(world, speed=8):
        world.run(300, until=lambda: pilot.done)
    print(f"Circled the capsule, and ended {math.dist(flyer.position, capsule.position):.2f} m from it")
