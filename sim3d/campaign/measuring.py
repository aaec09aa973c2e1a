"""Measures and judges one run."""

import math
import re
from collections import Counter
from typing import Any

import numpy as np

from sim3d.campaign.criteria import CONDITIONS, Criteria, first_unmet
from sim3d.campaign.folder import Row
from sim3d.docking.load_limits import LOAD_UNITS
from sim3d.docking.loads import Loads
from sim3d.events import Event
from sim3d.scenario.run import Run
from sim3d.ship import Ship

HISTORY_EDGES = np.linspace(0, 1, 65) ** 2
"""A run keeps the greatest force in each of these shares of its contact, finest at the first blow."""

_REASONS = {
    "collision": "collision outside the ports",
    "limits": "contact outside the limits",
    "loads": "loads outside the limits",
    "latch_broke": "the latches broke",
    "planet": "a ship reached the planet",
    "violation": "a rule of the approach was broken",
    "timeout": "time ran out",
    "error": "a command or the simulation failed",
}


class Gauges:
    """Watches a run from its start, since a port keeps only the loads of its latest meeting."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._loads: dict[tuple[object, ...], Loads] = {}
        self._false_alarms: set[tuple[object, ...]] = set()
        self._has_hidden_faults = False
        self._news = run.world.events.follow()
        run.world.observers.append(self._after_step)

    def judged(self, criteria: Criteria, own: dict[str, float]) -> Row:
        """The verdict and the measurements of a run that has finished. `own` is from the user's `measure`."""
        assert self._run.verdict is not None
        measured = self._measured()
        reason, detail = first_unmet(criteria, measured | own) or ("", "")
        if reason == "not ok":
            reason, detail = self._reason(self._run.verdict.cause), self._run.verdict.reason
        return {"passed": not reason, "reason": reason, "detail": detail, **measured} | (
            {"own": own} if own else {}
        )

    def _after_step(self) -> None:
        ships = self._run.world.ships
        for navigator in ships.navigators:
            self._has_hidden_faults |= navigator.belief.hidden
        while self._news:
            event = self._news.popleft()
            if event.kind == "fault_detected" and not _is_true(event, ships[event.ships[0]]):
                self._false_alarms.add((event.time, event.ships, event.thruster))
            port = ships[event.ships[0]].ports.get(event.ports[0]) if event.kind == "contact" else None
            if port and port.loads:
                self._loads[event.time, event.ships, event.ports] = port.loads

    def _faults(self) -> Row:
        found = [(e.time, e.ships, e.thruster) for e in self._run.world.events if e.kind == "fault_detected"]
        return {"faults_detected": len(found), "false_alarms": len(self._false_alarms.intersection(found))}

    def _reason(self, cause: str) -> str:
        """Words that like failures share: those of a pilot, with no figures in them."""
        if cause != "pilot":
            return _REASONS.get(cause, cause)
        job = min((job for job in self._run.jobs if job.failure), key=lambda job: job.end or 0.0)
        return re.sub(r"(?<![\w.])-?\d[\d.e+-]*", "#", str(job.failure))

    def _measured(self) -> Row:
        world, verdict = self._run.world, self._run.verdict
        kinds = Counter(event.kind for event in world.events)
        contacts = [event for event in world.events if event.kind == "contact"]
        # Going by the events leaves out meetings that a restored state has undone.
        keys = ((contact.time, contact.ships, contact.ports) for contact in contacts)
        meetings = [self._loads[key] for key in keys if key in self._loads]
        return {
            "ok": verdict is not None and verdict.ok,
            "captured": kinds["capture"] > 0,
            "docked": kinds["docked"] > 0 and not kinds["latch_broke"],
            "within_limits": bool(contacts) and not any(contact.exceeded for contact in contacts),
            "hit_stop": any(loads.hit_stop for loads in meetings),
            "time": world.time,
            "thruster_impulse": math.fsum(ship.thrusters.impulse for ship in world.ships.values()),
            "bounces": kinds["bounce"],
            "collisions": kinds["collision"],
            **(self._faults() if self._has_hidden_faults else {}),
            **(_loads(meetings) if meetings else {}),
            **_approaches([ship.judge.figures() for ship in world.ships.values() if ship.judge]),
        }


def _approaches(judged: list[dict[str, Any]]) -> Row:
    """The sums and the worst of the ships that flew by rules."""
    ways: dict[str, Any] = {"violations": sum, "propellant_used": sum, "delta_v": sum}
    ways |= {"least_range": min, "worst_corridor_deg": max, "least_miss": min}
    found = {name: [each[name] for each in judged if each[name] is not None] for name in ways}
    return {name: ways[name](values) for name, values in found.items() if values}


def _is_true(event: Event, ship: Ship) -> bool:
    """Whether the thruster that a `fault_detected` event names is stuck on or has lost thrust, as said."""
    thruster = ship.thrusters[event.thruster]
    if event.fault == "stuck_on":
        return thruster.fault == "stuck_on" or getattr(event, "isolated", False)
    return thruster.fault != "stuck_on" and thruster.available_thrust < thruster.max_thrust


def _loads(meetings: list[Loads]) -> Row:
    """The conditions at the very first contact, the times from then, and the worst loads of all meetings."""
    first, hardest = meetings[0], max(meetings, key=lambda loads: loads.peak_force)
    force = np.concatenate([loads.force for loads in meetings])
    judged = [loads.margins for loads in meetings if loads.limits]
    margins = {name: min(each[name] for each in judged) for name in LOAD_UNITS if judged}
    cramped = [loads.stroke_to_hulls for loads in meetings if loads.stroke_to_hulls is not None]

    def time_to(step: str) -> float | None:
        reached = (loads for loads in meetings if getattr(loads, step) is not None)
        return next(
            (loads.contact_time - first.contact_time + getattr(loads, step) for loads in reached), None
        )

    return {
        **{name: getattr(first.conditions, name) for name in CONDITIONS},
        "peak_force": hardest.peak_force,
        "peak_axial_force": float(np.abs(force[:, 0]).max(initial=0.0)),
        "peak_lateral_force": float(np.hypot(force[:, 1], force[:, 2]).max(initial=0.0)),
        "peak_torque": max(loads.peak_torque for loads in meetings),
        "peak_penetration": max(loads.peak_penetration for loads in meetings),
        "stroke_to_hulls": min(cramped, default=None),
        **{f"peak_{name}": max(loads.peaks[name] for loads in meetings) for name in LOAD_UNITS},
        **{f"{name}_margin": margin for name, margin in margins.items()},
        "load_margin": min(margins.values(), default=None),
        "impulse": max(math.hypot(*loads.impulse) for loads in meetings),
        "time_to_capture": time_to("time_to_capture"),
        "time_to_latch": time_to("time_to_latch"),
        "history": _history(hardest),
    }


def _history(loads: Loads) -> dict[str, Any] | None:
    if not len(loads.time):
        return None
    starts, size = loads.time - loads.contact_time, np.linalg.norm(loads.force, axis=1)
    seconds = float(starts[-1] + loads.duration[-1])
    firsts = np.searchsorted(starts, HISTORY_EDGES[:-1] * seconds, side="right").clip(1) - 1
    return {"seconds": seconds, "force": [float(f"{peak:.3g}") for peak in np.maximum.reduceat(size, firsts)]}
