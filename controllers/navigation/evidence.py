"""How well each explanation fits the residuals of an investigation.

A thruster either follows its commands or is stuck on, with some gain in each case. Or there is a steady
outside load, or nothing is wrong. A score is the fall in chi-square that an explanation gives, at its best
gain: twice the logarithm of how much likelier it is than nothing being wrong.
"""

import math
from typing import NamedTuple

from sim3d.compiled import Floats6, Record, rule
from sim3d.controllers.navigation.inertial import Inertial
from sim3d.controllers.navigation.kalman import clear, three
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.monitor import (
    Monitor,
    Watch,
    Watched,
    expected_share,
    find_response,
    misdirection,
)
from sim3d.spatial import norm, sub, vec

NOBODY = -1
_FOLLOWS, _STUCK, _COMMON = 0, 2, 4
"""Places in a thruster's `evidence`. The first two each start a pair: the fit's right side and its weight."""
_LEAST_STUCK_GAIN, _GREATEST_GAIN = 0.25, 1.5
_SHAPE_ERROR = 0.02
"""The share of a residual by which even the right explanation may miss it."""


class Evidence(Record):
    """Sums over the frames of one investigation."""

    frames: int
    total: float  # chi-square
    fired: bool  # whether a thruster fired that was not under test
    weight: Floats6  # of the last frame
    weights: Floats6
    weighted: Floats6
    squares: Floats6


class Explanation(NamedTuple):
    thruster: int
    stuck: bool
    gain: float
    score: float
    information: float
    """One over the variance of the gain."""


@rule
def forget(evidence: Evidence, watch: Watch) -> None:
    evidence.frames, evidence.total, evidence.fired = 0, 0.0, False
    for k in range(6):
        evidence.weights[k] = evidence.weighted[k] = evidence.squares[k] = 0.0
    for i in range(len(watch.thrusters)):
        clear(watch.thrusters[i].evidence[:])


@rule
def weigh(evidence: Evidence, watch: Watch, inertial: Inertial, stack: BodyEstimate) -> None:
    """Add the last frame."""
    monitor: Monitor = watch.monitors[0]
    evidence.frames += 1
    mount, residual = vec(inertial.mount), monitor.residual
    linear, arm = norm(three(residual, 0)), norm(sub(mount, vec(stack.center)))
    for k in range(6):
        # Steady errors do not average away, and a faulty thruster is as misaligned as any.
        steady = (
            monitor.bias[k] + 4.0 * misdirection(monitor, k, linear, arm) + (_SHAPE_ERROR * residual[k]) ** 2
        )
        weight = evidence.weight[k] = 1.0 / (monitor.noise[k] + steady * math.sqrt(evidence.frames))
        evidence.total += weight * residual[k] ** 2
        evidence.weights[k] += weight
        evidence.weighted[k] += weight * residual[k]
        evidence.squares[k] += residual[k] ** 2
    for i in range(len(watch.thrusters)):
        unit: Watched = watch.thrusters[i]
        find_response(unit, watch.nominal[i], stack, mount)
        along = strength = 0.0
        for k in range(6):
            along += evidence.weight[k] * unit.response[k] * residual[k]
            strength += evidence.weight[k] * unit.response[k] ** 2
        share, sums, unit.strength = expected_share(unit), unit.evidence, strength
        given = along + share * strength
        sums[_FOLLOWS] += unit.duty * given
        sums[_FOLLOWS + 1] += unit.duty**2 * strength
        sums[_STUCK] += given
        sums[_STUCK + 1] += strength
        sums[_COMMON] += share * (along + given)
        evidence.fired |= unit.duty > 0.0 and unit.test <= 0.0


@rule
def explanation(watch: Watch, thruster: int, stuck: bool) -> Explanation:
    unit: Watched = watch.thrusters[thruster]
    first = _STUCK if stuck else _FOLLOWS
    right, weight = unit.evidence[first], unit.evidence[first + 1]
    gain = min(max(right / weight, _LEAST_STUCK_GAIN * stuck), _GREATEST_GAIN) if weight > 0.0 else unit.gain
    score = gain * (2.0 * right - gain * weight) - unit.evidence[_COMMON]
    return Explanation(thruster, stuck, gain, score, weight)


@rule
def best_explanation(watch: Watch) -> tuple[Explanation, float]:
    """The best that blames one thruster, and the score of the next best."""
    best, second = Explanation(NOBODY, False, 0.0, 0.0, 0.0), 0.0
    for k in range(2 * len(watch.thrusters)):
        found = explanation(watch, k // 2, k % 2 == 1)
        if found.score > best.score:
            best, second = found, best.score
        else:
            second = max(second, found.score)
    return best, second


@rule
def load_score(evidence: Evidence) -> float:
    score = 0.0
    for k in range(6):
        score += evidence.weighted[k] ** 2 / evidence.weights[k]
    return score


@rule
def fits(evidence: Evidence, score: float) -> bool:
    """Whether what an explanation leaves could be noise: six deviations of chi-square."""
    freedom = 6.0 * evidence.frames
    return evidence.total - score < freedom + 6.0 * math.sqrt(2.0 * freedom) + _SHAPE_ERROR * score
