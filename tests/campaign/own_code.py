"""A user's file for --code. It keeps state and draws shared random numbers, as users' code does."""

import random

import numpy as np
from own_gains import SCALE

MADE = []


class Cruise:
    failure = None
    count = 0

    def __init__(self, ship, speed, gain=1.0):
        MADE.append(self)
        Cruise.count += 1
        self.speed, self.gain, self.done = speed + 1e-4 * (random.random() + np.random.rand()), gain, False

    def update(self, ship, dt):
        miss = self.speed - ship.velocity[0]
        self.done = abs(miss) < 0.005
        ship.thrusters.steer((SCALE * ship.mass * miss / self.gain, 0, 0), (0, 0, 0))


PILOTS = {"cruise": Cruise}


def measure(run):
    speed = run.world.ships["capsule"].velocity[0]
    return {"speed": speed, "made": len(MADE) + Cruise.count, "fast": speed > 0.15}
