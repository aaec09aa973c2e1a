"""The autopilot docks a tumbling, drifting capsule with the station, pausing at 5 m on the way in."""

import sim3d
from sim3d.controllers import Dock
from sim3d.view import Viewer

with sim3d.World() as world:
    station = world.add("station")
    capsule = world.add(
        "capsule", position=(-70, 20, 8), velocity=(0.2, 0.1, 0), angular_velocity=(0.03, 0.02, -0.04)
    )
    nose, hatch = capsule.ports["nose"], station.ports["forward"]
    pilot = capsule.pilot = Dock(nose, hatch, stop_at=5)

    with Viewer(world, speed=10):
        world.run(1200, until=lambda: pilot.done)
        print(f"Holding at {pilot.distance:.1f} m after {world.time:.0f} s")
        pilot.resume()
        world.run(600, until=lambda: pilot.done)
        world.run(30)

    contact = next(event for event in world.events if event.kind == "contact")
    print(f"Touched at {contact.closing_speed:.3f} m/s, {1000 * contact.lateral_offset:.0f} mm off center")
    print(f"Docked to {nose.docked_to}")
