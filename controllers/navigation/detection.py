"""Judging each frame: it either raises an alarm, adds to an investigation, or is learned from."""

import math

from sim3d.compiled import rule
from sim3d.controllers.navigation.evidence import best_explanation, explanation, fits, weigh
from sim3d.controllers.navigation.inertial import Inertial
from sim3d.controllers.navigation.investigation import (
    ALARM,
    HINT,
    INVESTIGATING,
    MARGIN,
    MAY_BE_WEAK,
    SURVEYING,
    WATCHING,
    Detector,
    abandon,
    investigate,
    next_suspect,
    set_state,
    stop_tests,
    unlearn,
)
from sim3d.controllers.navigation.model import BodyEstimate
from sim3d.controllers.navigation.monitor import (
    GAINS,
    Monitor,
    Watch,
    Watched,
    compare,
    learn_load,
    learn_thrust,
)
from sim3d.spatial import norm, sub, vec

_TREND_FRAMES = 20
_UNREST_GROWTH = 10.0
"""The variance of an unsteady load follows the squared residuals, up to this multiple of itself."""
_WORTH_UPDATING, _FRAMES_BETWEEN_UPDATES = 0.02, 200
"""The allocator is told of a change in gain of this size, and no more often, since its pilot then replans."""


@rule
def _alarm(detector: Detector, monitor: Monitor) -> int:
    """For how many frames at least the residuals call for an investigation: 0 if they do not."""
    sudden = lasting = 0.0
    for k in range(6):
        detector.trend[k] += (monitor.residual[k] - detector.trend[k]) / _TREND_FRAMES
        detector.trend_bias[k] += (monitor.bias[k] - detector.trend_bias[k]) / _TREND_FRAMES
        sudden += monitor.residual[k] ** 2 / (monitor.noise[k] + monitor.bias[k])
        variance = monitor.noise[k] / (2 * _TREND_FRAMES - 1) + detector.trend_bias[k]
        lasting += detector.trend[k] ** 2 / variance
    return 1 if sudden > ALARM else 2 * _TREND_FRAMES if lasting > ALARM else 0


@rule
def _open(
    detector: Detector, watch: Watch, inertial: Inertial, stack: BodyEstimate, least_frames: int
) -> None:
    """The frame that raised the alarm only picks the first test: it may hold a bump, or part of an onset."""
    evidence = detector.evidence
    weigh(evidence, watch, inertial, stack)
    best = best_explanation(watch)[0]
    explains = best.score >= HINT and fits(evidence, best.score)
    # A pulse may not soon be repeated, so every thruster whose loss could explain it is tested.
    least, any_suspect = max(HINT, best.score - MARGIN) if explains else HINT, False
    for i in range(len(watch.thrusters) if explains or least_frames == 1 else 0):
        unit: Watched = watch.thrusters[i]
        found = explanation(watch, i, False)
        if found.score >= least and (explains or found.gain < unit.gain):
            unit.suspect, any_suspect = MAY_BE_WEAK, True
    if any_suspect and not explains:
        stop_tests(detector, watch, SURVEYING)
        return
    stop_tests(detector, watch, INVESTIGATING)
    if any_suspect:
        next_suspect(detector, watch, watch.monitors[0].steps_in_frame * inertial.dt)
    detector.least_frames = least_frames


@rule
def _review_gains(detector: Detector, watch: Watch, seconds: float) -> None:
    """Test a thruster that has faded too slowly to raise an alarm, and pass on what has been learned."""
    for i in range(len(watch.thrusters)):
        unit: Watched = watch.thrusters[i]
        doubt = 3.0 * math.sqrt(watch.covariance[GAINS + i, GAINS + i])
        if unit.gain + doubt < unit.reported - unit.least_loss and not unit.stuck:
            unlearn(watch)
            set_state(watch, i, False, unit.reported)
            detector.state, unit.suspect = INVESTIGATING, MAY_BE_WEAK
            next_suspect(detector, watch, seconds)
            return
        if (
            abs(unit.gain - unit.published) > max(doubt, _WORTH_UPDATING)
            and detector.frame >= detector.next_update
        ):
            detector.has_news, detector.next_update = True, detector.frame + _FRAMES_BETWEEN_UPDATES


@rule
def review_frame(
    detector: Detector, watch: Watch, inertial: Inertial, stack: BodyEstimate, alone: bool
) -> None:
    """Judge a whole frame. Only a ship that is `alone`, and not docked, learns its steady errors."""
    monitor: Monitor = watch.monitors[0]
    seconds = monitor.steps_in_frame * inertial.dt
    detector.frame += 1
    if monitor.spoiled:
        abandon(detector, watch)
        return
    thrust = compare(watch, inertial, stack)
    if detector.state != WATCHING:
        weigh(detector.evidence, watch, inertial, stack)
        investigate(detector, watch, seconds)
        return
    least_frames = _alarm(detector, monitor)
    if least_frames > 0:
        _open(detector, watch, inertial, stack, least_frames)
    else:
        learn_load(monitor, inertial)
        for k in range(6):
            excess = monitor.residual[k] ** 2 - monitor.bias[k] - (monitor.noise[k] - monitor.unrest[k])
            change = min(excess, _UNREST_GROWTH * monitor.unrest[k]) - monitor.unrest[k]
            monitor.unrest[k] = max(0.0, monitor.unrest[k] + change / _TREND_FRAMES)
        if monitor.fired and alone:
            learn_thrust(watch, stack, thrust, norm(sub(vec(inertial.mount), vec(stack.center))))
            _review_gains(detector, watch, seconds)
