"""Short ways to write a scenario's tables."""

from sim3d.scenario.run import Run

STATION = {"model": "station"}
CAPSULE = {"model": "capsule", "position": [-35, 0, 0]}
PORTS = {"port": "nose", "target": "station.forward"}


def do(what, ship="capsule", **values):
    return {"do": what, "ship": ship, **values}


def scenario(*commands, ships=(STATION, CAPSULE), **settings):
    return {"ship": list(ships), "command": list(commands), "wear": False, **settings}


def flown(*commands, **settings):
    with Run(scenario(*commands, **settings)) as run:
        run.fly()
    return run
