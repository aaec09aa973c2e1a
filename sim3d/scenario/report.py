"""A run and its ships as plain values that JSON can hold."""

from typing import Any

import numpy as np

from sim3d.controllers.navigation.estimate import Estimate
from sim3d.controllers.protocol import Pilot
from sim3d.dynamics.body import MOTION
from sim3d.scenario.orbit import described
from sim3d.scenario.run import Run
from sim3d.ship import Ship


def report(run: Run) -> dict[str, Any]:
    """What `sim3d run --json` prints."""
    world, verdict = run.world, run.verdict
    return {
        "ok": verdict is not None and verdict.ok,
        "cause": verdict.cause if verdict else "unfinished",
        "reason": verdict.reason if verdict else f"the run had not finished at {world.time:g} s",
        "scenario": run.scenario.name,
        "seed": world.seed,
        "time": world.time,
        "events": [event.as_dict() for event in world.events],
        "commands": [job.as_dict() for job in run.jobs],
        "limits": dict(world.limits),
        "orbit": described(world.orbit),
        "dockings": _dockings(run),
        "ships": {name: ship_state(ship) for name, ship in world.ships.items()},
    }


def ship_state(ship: Ship) -> dict[str, Any]:
    """A ship's motion, what it has used, its pilot and its ports."""
    pilot = ship.pilot
    return (
        {
            "position": ship.position.tolist(),
            "orientation": ship.orientation.tolist(),
            "velocity": ship.velocity.tolist(),
            "angular_velocity": ship.angular_velocity.tolist(),
            "mass": ship.mass,
            "impulse": ship.thrusters.impulse,
            "power_draw": ship.power_draw,
            "propellant": {name: tank.propellant for name, tank in ship.tanks.items()},
            "pilot": None if pilot is None else _pilot_state(pilot),
            "ports": {
                name: {"stage": port.stage, "docked_to": port.docked_to and str(port.docked_to)}
                for name, port in ship.ports.items()
            },
            **({"approach": ship.judge.figures()} if ship.judge else {}),
        }
        | _in_orbit(ship)
        | _on_sensors(ship)
    )


def plain(value: Any) -> Any:
    """Readings or an estimate's array, as values that JSON can hold. What is not known is None."""
    if isinstance(value, np.ndarray):
        return value.tolist() if np.isfinite(value).all() else None
    if hasattr(value, "_asdict"):
        return {name: plain(part) for name, part in value._asdict().items()}
    return [plain(part) for part in value] if isinstance(value, list) else value


def believed_motion(estimate: Estimate) -> dict[str, Any]:
    return {name: plain(getattr(estimate, name)) for name in MOTION}


def _on_sensors(ship: Ship) -> dict[str, Any]:
    if ship.navigator is None:
        return {}
    return {
        "estimate": believed_motion(ship.estimate),
        "faults_found": ship.navigator.faults,
        "failed_sensors": list(ship.sensors.failed),
    }


def _in_orbit(ship: Ship) -> dict[str, Any]:
    if ship.world.frame is None:
        return {}
    inertial = {name: values.tolist() for name, values in ship.inertial._asdict().items()}
    return {
        "inertial": inertial,
        "altitude": ship.altitude,
        "in_eclipse": ship.in_eclipse,
        "sun": ship.world.frame.view().sun,
    }


def _pilot_state(pilot: Pilot) -> dict[str, Any]:
    """A user's pilot may hold anything, such as an enum, where ours hold text."""
    stage, failure = getattr(pilot, "stage", None), pilot.failure
    return {
        "stage": None if stage is None else str(stage),
        "done": bool(pilot.done),
        "failure": str(failure) if failure else None,
    }


def _dockings(run: Run) -> list[dict[str, Any]]:
    """The latest meeting of each pair of ports, with its loads."""
    latest = {(e.ships, e.ports): e for e in run.world.events if e.kind == "contact"}
    dockings = []
    for (ships, names), contact in latest.items():
        owners = [run.world.ships.get(ship) for ship in ships]
        ports = [owner.ports.get(name) for owner, name in zip(owners, names, strict=True) if owner]
        found = (port.loads for port in ports if port and port.loads)
        if loads := next((loads for loads in found if loads.contact_time == contact.time), None):
            dockings.append(
                {
                    "port": f"{ships[0]}.{names[0]}",
                    "target": f"{ships[1]}.{names[1]}",
                    "time": contact.time,
                    "conditions": loads.conditions._asdict(),
                    "exceeded": contact.exceeded,
                    "peak_force": loads.peak_force,
                    "peak_torque": loads.peak_torque,
                    "peak_penetration": loads.peak_penetration,
                    "peaks": loads.peaks,
                    "held_compression": loads.held_compression,
                    "durations": loads.durations,
                    "margins": loads.margins,
                    "load_limits": loads.limits and dict(loads.limits),
                    "loads_exceeded": loads.exceeded,
                    "hit_stop": loads.hit_stop,
                    "stroke_to_hulls": loads.stroke_to_hulls,
                    "impulse": loads.impulse.tolist(),
                    "time_to_capture": loads.time_to_capture,
                    "time_to_latch": loads.time_to_latch,
                }
            )
    return dockings
