"""The 500 t cruiser flies the twelve standard maneuvers. Each second one undoes the one before."""

import sim3d
from sim3d.controllers import Maneuver
from sim3d.controllers.maneuver import MANEUVERS
from sim3d.view import Viewer

with sim3d.World() as world:
    cruiser = world.add("cruiser")

    with Viewer(world, camera="free"):
        for name in MANEUVERS:
            cruiser.pilot = Maneuver(name)
            world.run(2.5)
            pods = [pod.name for pod in cruiser.pods.values() if any(nozzle.thrust for nozzle in pod)]
            print(f"{name:16} {cruiser.power_draw / 1e6:5.1f} MW  {', '.join(pods)}")
