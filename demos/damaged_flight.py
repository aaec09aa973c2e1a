"""The capsule loses a wing and three thrusters on its way in. The autopilot docks with what is left."""

import sim3d
from sim3d.controllers import Dock
from sim3d.view import Viewer

with sim3d.World() as world:
    station = world.add("station")
    capsule = world.add("capsule", position=(-70, 15, 6))
    pilot = capsule.pilot = Dock(capsule.ports["nose"], station.ports["forward"])

    with Viewer(world, speed=10):
        world.run(40)
        capsule.lose_part("starboard_wing")
        capsule.thrusters["rear_starboard_top_x"].health = 0.0
        capsule.thrusters["rear_starboard_top_z"].damage(0.3)
        capsule.thrusters["front_starboard_top_y"].fault = "stuck_off"
        capsule.angular_velocity = (0.12, 0.03, -0.08)
        print(f"Struck at {world.time:.0f} s, {pilot.distance:.0f} m out")

        world.run(1500, until=lambda: pilot.done)
        print(pilot.failure or f"Docked to {capsule.ports['nose'].docked_to} at {world.time:.0f} s")
        world.run(30)
