"""The courier crosses 42 km on its one main engine, turns round to brake, and stops beside a dreadnought."""

import math

import sim3d
from sim3d.controllers import Approach
from sim3d.view import Viewer

with sim3d.World() as world:
    dreadnought = world.add("dreadnought", position=(42_000, 0, 0), orientation=(0, 0, 0.8, 0.6))
    courier = world.add("courier", velocity=(0, 200, 0))
    pilot = courier.pilot = Approach(dreadnought, standoff=600)
    speeds = []
    world.observers.append(lambda: speeds.append(math.hypot(*courier.velocity)))

    with Viewer(world, speed=2):
        world.run(300, until=lambda: pilot.done)
        gap = math.dist(courier.position, dreadnought.position)
        print(f"Stopped {gap:.0f} m away after {world.time:.0f} s, from a top speed of {max(speeds):.0f} m/s")
        world.run(6)
