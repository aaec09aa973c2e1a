"""Dock on sensors from many random starts, with and without hidden faults, and count what happens.

python -m benchmarks.sensors [SWEEP ...] [--runs N] [--first SEED]
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

import sim3d
from benchmarks.docking_sweeps import print_spread, run_sweeps
from sim3d.controllers import Dock, Navigation
from sim3d.recording.estimates import compared
from tests.pilots.docking_trials import Trial, any_start, generated, trial_of, tumbling
from tests.pilots.generated_ships import has_full_control

SCATTER = {"*": {"thrust_scatter": 0.03, "alignment_scatter_deg": 0.5}}
FAULTS = ("stuck_on", "stuck_off", "weak")
SAFE_DISTANCE = 2.0
SECONDS_BETWEEN_SAMPLES = 20.0
QUANTITIES = ("position", "velocity", "attitude", "rate")


@dataclass
class Case:
    """A `Trial` on sensors. The `fault` strikes `thruster` once the ports are truly within `strikes_at` m."""

    trial: Trial
    seed: int
    navigation: Navigation | None = field(default_factory=Navigation.typical)
    orbit: sim3d.Orbit | None = None
    fault: str | None = None
    thruster: int = 0
    strikes_at: float = 0.0


@dataclass
class Outcome:
    verdict: str = ""
    failure: str | None = None
    false_alarms: int = 0
    named_after: float | None = None
    """Seconds since the fault struck or, for a loss of thrust, seconds of full thrust commanded since."""
    fired: float = 0.0
    offset: float = math.nan
    time: float = 0.0
    speed_spent: float = 0.0
    scores: list = field(default_factory=list)


def scores_of(ship, target):
    """Squared errors over variances, for each of `QUANTITIES`: of the ship, then of the target from it."""
    pairs = [compared(ship, other)[2:] for other in (ship, target)]
    blocks = [slice(first, first + 3) for first in range(0, 12, 3)]
    return [error[k] @ np.linalg.solve(matrix[k, k], error[k]) / 3 for error, matrix in pairs for k in blocks]


def fly(case):
    trial, outcome = case.trial, Outcome()
    with sim3d.World(dt=trial.dt, seed=case.seed, orbit=case.orbit) as world:
        target = world.add(**trial.target)
        chaser = trial.chaser | {"model": sim3d.vary(trial.chaser["model"], thrusters=SCATTER)}
        ship = world.add(**chaser, navigation=case.navigation)
        port, target_port = ship.ports[trial.ports[0]], target.ports[trial.ports[1]]
        pilot = ship.pilot = Dock(port, target_port)
        unit, struck, next_sample = ship.thrusters[case.thruster], None, SECONDS_BETWEEN_SAMPLES
        while not pilot.done and world.time < trial.duration:
            if struck is not None and ship.navigator and not ship.navigator.faults:
                world.step()
                outcome.fired += (
                    ship.navigator.belief.watch.firing["thrust"][case.thruster] * world.dt / unit.max_thrust
                )
            else:
                world.run(1.0)
            if (
                case.fault
                and struck is None
                and math.dist(port.position, target_port.position) < case.strikes_at
            ):
                struck = world.time
                unit.health, unit.fault = (0.75, None) if case.fault == "weak" else (1.0, case.fault)
            if case.navigation and world.time >= next_sample and port.stage == "free":
                next_sample += SECONDS_BETWEEN_SAMPLES
                outcome.scores.append(scores_of(ship, target))
        outcome.time, outcome.failure = world.time, pilot.failure
        outcome.speed_spent = ship.thrusters.impulse / ship.mass
        if pilot.failure:
            world.run(300.0)
        for event in (event for event in world.events if event.kind == "fault_detected"):
            if struck is not None and (event.thruster, event.fault) == (unit.name, case.fault):
                outcome.named_after = event.time - struck if case.fault == "stuck_on" else outcome.fired
            else:
                outcome.false_alarms += 1
        contacts = [event for event in world.events if event.kind == "contact"]
        outcome.offset = contacts[0].lateral_offset if contacts else math.nan
        ship.navigation = None
        if any(event.kind == "collision" for event in world.events):
            outcome.verdict = (
                "COLLIDED" if not case.fault or case.strikes_at > SAFE_DISTANCE else "COLLIDED (struck near)"
            )
        elif port.docked_to:
            outcome.verdict = "OUTSIDE THE LIMITS" if any(event.exceeded for event in contacts) else "docked"
        else:
            outcome.verdict = (
                "DID NOT DOCK" if has_full_control(ship.thrusters) else "lost full control, and stayed clear"
            )
    return outcome


def with_fault(case, rng):
    count = len(sim3d.load_model(case.trial.chaser["model"]).thrusters)
    strikes_at = math.exp(rng.uniform(math.log(0.5), math.log(100.0)))
    return replace(case, fault=FAULTS[case.seed % 3], thruster=case.seed // 3 % count, strikes_at=strikes_at)


def scaled_to(model):
    """Typical sensors, made finer for a small ship, a weak one, or one with a long way from port to center.

    Contact limits do not grow with a ship, so no error is made larger than the typical.
    """
    capsule = sim3d.load_model("capsule")
    length = (model.mass_properties.mass / capsule.mass_properties.mass) ** (1 / 3)
    small, large = min(length, 1.0), max(length, 1.0)
    push = min(1.0, min(t.max_thrust for t in model.thrusters) / model.mass_properties.mass / (400 / 15000))
    return Navigation.typical(
        gyro={"noise_deg": 0.002 * push / large},
        accelerometer={"noise": 5e-4 * push, "bias": 5e-4 * push},
        gps={"position_noise": small, "bias": small, "velocity_noise": 0.02 * small},
        docking_sensor={
            "least_range_noise": 0.003 * small,
            "bias": 0.005 * small,
            "range_noise": 0.003 / large,
            "bearing_noise_deg": 0.05 / large,
            "attitude_noise_deg": 0.3 / large,
            "attitude_range": 30.0 * large,
            "max_range": 300.0 * large,
        },
    )


def typical(rng, seed):
    return Case(any_start(rng, seed), seed)


def in_orbit(rng, seed):
    return replace(typical(rng, seed), orbit=sim3d.Orbit(400e3, inclination_deg=51.6))


def tumbling_target(rng, seed):
    return Case(tumbling(rng, seed), seed)


def hidden_fault(rng, seed):
    return with_fault(typical(rng, seed), rng)


def generated_ships(rng, seed):
    trial = generated(rng, seed)
    return Case(trial, seed, scaled_to(trial.chaser["model"]))


def generated_with_fault(rng, seed):
    return with_fault(generated_ships(rng, seed), rng)


SWEEPS = {
    typical: 1000,
    in_orbit: 1000,
    tumbling_target: 200,
    hidden_fault: 1008,
    generated_ships: 100,
    generated_with_fault: 100,
}


def report(sweep, seeds):
    flown = []
    for seed in seeds:
        case = trial_of(sweep, seed)
        outcome = fly(case)
        if outcome.verdict[0].isupper() and fly(replace(case, navigation=None)).verdict != "docked":
            outcome.verdict += ", as with perfect knowledge"
        if outcome.verdict[0].isupper() or outcome.false_alarms:
            fault = f" ({case.fault} at {case.strikes_at:.1f} m)" if case.fault else ""
            words = outcome.verdict, outcome.failure, f"{outcome.false_alarms} false alarms"
            print(f"  seed {seed}{fault}:", "; ".join(filter(None, words)), flush=True)
        flown.append((case, outcome))
    verdicts = "; ".join(f"{n} {words}" for words, n in Counter(o.verdict for _, o in flown).items())
    false_alarms = sum(outcome.false_alarms for _, outcome in flown)
    print(f"{sweep.__name__}: {len(seeds)} runs: {verdicts}; {false_alarms} false alarms")
    docked = [(case, outcome) for case, outcome in flown if outcome.verdict == "docked"]
    print_spread("offset (mm)", [1e3 * outcome.offset for _, outcome in docked])
    print_spread("time (s)", [outcome.time for _, outcome in docked])
    print_spread("impulse over mass (m/s)", [outcome.speed_spent for _, outcome in docked])
    for fault in FAULTS:
        outcomes = [outcome for case, outcome in flown if case.fault == fault]
        print_spread(
            f"{fault}: named after (s)", [o.named_after for o in outcomes if o.named_after is not None]
        )
        print_spread(f"{fault}: unnamed, fired for (s)", [o.fired for o in outcomes if o.named_after is None])
    if not flown[0][0].fault:
        pairs = [(outcome, fly(replace(case, navigation=None))) for case, outcome in docked[:200]]
        print_spread(
            "impulse over perfect knowledge's", [own.speed_spent / best.speed_spent for own, best in pairs]
        )
        totals = np.sum([(own.speed_spent, best.speed_spent) for own, best in pairs], axis=0)
        print(f"  in all: {totals[0] / totals[1]:.3f}")
    means = np.mean([np.mean(outcome.scores, axis=0) for _, outcome in flown if outcome.scores], axis=0)
    for whose, scores in zip(("own", "target's"), means.reshape(2, -1), strict=True):
        print(
            f"  {whose} squared error over variance:",
            *(f"{n} {s:.2f}" for n, s in zip(QUANTITIES, scores, strict=True)),
            flush=True,
        )


if __name__ == "__main__":
    run_sweeps(SWEEPS, report, __doc__)
