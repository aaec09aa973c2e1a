"""Finding which thruster is at fault, by test where the motion alone cannot tell.

    WATCHING      -> INVESTIGATING   a residual, or a trend in them, is too large for noise
    INVESTIGATING -> WATCHING        one explanation is clearly the best, or nothing is wrong after all
    INVESTIGATING -> SURVEYING       no one thruster explains it
    SURVEYING     -> WATCHING        all thrusters have been silent, and then each suspect has fired alone

Turning a thruster on and off separates a fault in it from every other explanation, so the likeliest is always
tested in that way before it is named.
"""

import math

from sim3d.compiled import Floats6, Record, rule
from sim3d.controllers.navigation.evidence import (
    NOBODY,
    Evidence,
    Explanation,
    best_explanation,
    explanation,
    fits,
    forget,
    load_score,
)
from sim3d.controllers.navigation.kalman import clear
from sim3d.controllers.navigation.monitor import (
    GAINS,
    NO_TEST,
    Monitor,
    Watch,
    Watched,
)

WATCHING, INVESTIGATING, SURVEYING = range(3)
INNOCENT, MAY_BE_WEAK, MAY_BE_STUCK = range(3)
DEAD_BELOW = 0.15
"""The gain under which a thruster is taken to give nothing."""

ALARM, MARGIN, HINT = 40.0, 25.0, 16.0
"""Chi-square. The first opens an investigation (noise passes it once in 2 million frames), the second is the
lead that settles one, and the third is worth a test."""
_RESOLVED = 0.1**-2
"""The information at which a gain is known well enough to act on."""
_TEST_DEVIATIONS = 20.0
"""A test fires just hard enough to stand this far out of the noise."""
_MAX_FRAMES, _CALM_FRAMES = 150, 30
_LEAST_FRAMES = 3
"""Of evidence against a thruster: on, off and on again, or the reverse. It takes three times as many
to believe that one is both stuck and weak."""
_IGNORES_BELOW = 0.3
"""The gain under which a thruster that shows in the outside load is taken to be stuck on."""
_FRESH_GAIN_ERROR, _UNLEARNED_ERROR = 0.05, 0.03


class Detector(Record):
    """One ship's search for faults."""

    state: int
    frame: int
    trend: Floats6  # a running mean of the residual
    trend_bias: Floats6
    evidence: Evidence
    least_frames: int  # before it may be decided that nothing is wrong
    suspect: int  # the thruster whose gain must be found before then
    subject: int  # the one under test
    test_ends: int  # frames
    calm_from: int  # an outside load that changes again before this is unsteady
    next_update: int
    named: int  # the thruster whose state was decided in this step, or NOBODY
    has_news: bool  # whether the allocator should be told something


@rule
def stop_tests(detector: Detector, watch: Watch, state: int) -> None:
    """Start afresh in `state`."""
    detector.state, detector.subject, detector.suspect, detector.least_frames = state, NOBODY, NOBODY, 1
    forget(detector.evidence, watch)
    clear(detector.trend[:])
    for i in range(len(watch.thrusters)):
        watch.thrusters[i].test = 0.0 if state == SURVEYING else NO_TEST


@rule
def plan_test(detector: Detector, watch: Watch, thruster: int, seconds: float) -> None:
    """In the coming frames, have a thruster do the opposite of what it has just done."""
    if thruster == detector.subject and detector.frame < detector.test_ends:
        return
    if detector.subject != NOBODY:
        watch.thrusters[detector.subject].test = 0.0 if detector.state == SURVEYING else NO_TEST
    detector.subject = thruster
    if thruster != NOBODY:
        unit: Watched = watch.thrusters[thruster]
        throttle = min(1.0, _TEST_DEVIATIONS / math.sqrt(unit.strength + 1e-300))
        unit.test = 0.0 if unit.duty > 0.5 * throttle else throttle
        detector.test_ends = detector.frame + 1 + int(2.0 * watch.nominal[thruster].lag / seconds)


@rule
def next_suspect(detector: Detector, watch: Watch, seconds: float) -> None:
    """End an investigation, and go on to the next suspect if there is one."""
    if detector.suspect != NOBODY:
        watch.thrusters[detector.suspect].suspect = INNOCENT
    for i in range(len(watch.thrusters)):
        if watch.thrusters[i].suspect != INNOCENT and watch.nominal[i].available > 0.0:
            stop_tests(detector, watch, detector.state)
            detector.suspect = i
            plan_test(detector, watch, i, seconds)
            return
    abandon(detector, watch)


@rule
def _acquit_all(watch: Watch) -> None:
    for i in range(len(watch.thrusters)):
        watch.thrusters[i].suspect = INNOCENT


@rule
def abandon(detector: Detector, watch: Watch) -> None:
    """Drop any investigation."""
    stop_tests(detector, watch, WATCHING)
    _acquit_all(watch)


@rule
def set_state(watch: Watch, thruster: int, stuck: bool, gain: float) -> None:
    """Believe this of a thruster, and learn its gain afresh from there."""
    unit: Watched = watch.thrusters[thruster]
    unit.stuck, unit.gain, unit.settled, place = stuck, gain, gain, GAINS + thruster
    for j in range(len(watch.covariance)):
        watch.covariance[place, j] = watch.covariance[j, place] = 0.0
    watch.covariance[place, place] = _FRESH_GAIN_ERROR**2


@rule
def unlearn(watch: Watch) -> None:
    """Take back what has lately been learned of the gains. A loss too small to raise an alarm is shared out
    among all the thrusters that fire together, and would be measured against their wrong gains."""
    for i in range(len(watch.thrusters)):
        unit: Watched = watch.thrusters[i]
        if not unit.stuck:
            watch.covariance[GAINS + i, GAINS + i] += (
                min(abs(unit.gain - unit.settled), _UNLEARNED_ERROR) ** 2
            )
            unit.gain = unit.settled


@rule
def _along_load(evidence: Evidence, watch: Watch, unit: Watched) -> float:
    """The weighted product of a thruster's response and the outside load."""
    total = 0.0
    for k in range(6):
        total += evidence.weight[k] * watch.monitors[0].load[k] * unit.response[k]
    return total


@rule
def _suspect_stuck(evidence: Evidence, watch: Watch) -> None:
    """Suspect any one or two thrusters that would make up the whole outside load."""
    load, weight, thrusters = watch.monitors[0].load, evidence.weight, watch.thrusters
    whole = 0.0
    for k in range(6):
        whole += weight[k] * load[k] ** 2
    for i in range(len(thrusters) if whole > ALARM else 0):
        for j in range(i + 1):
            first, second, left = thrusters[i], thrusters[j], 0.0
            for k in range(6):
                left += weight[k] * (load[k] - first.response[k] - second.response[k] * (j < i)) ** 2
            if left < min(ALARM + 0.01 * whole, 0.1 * whole) and not (first.stuck or second.stuck):
                first.suspect = second.suspect = MAY_BE_STUCK


@rule
def _conclude(detector: Detector, watch: Watch, found: Explanation) -> None:
    unit: Watched = watch.thrusters[found.thruster]
    stuck, gain = found.stuck, found.gain
    in_load = (
        unit.suspect == MAY_BE_STUCK or _along_load(detector.evidence, watch, unit) > 0.5 * unit.strength
    )
    if in_load and not stuck and gain < _IGNORES_BELOW:
        # It ignores commands, and its thrust had been taken for an outside load.
        stuck, gain = True, unit.gain
        for k in range(6):
            watch.monitors[0].load[k] -= gain * unit.response[k]
    changed = abs(gain - unit.reported) > unit.least_loss or (gain < DEAD_BELOW) != (
        unit.reported < DEAD_BELOW
    )
    if stuck != unit.stuck or (changed and not stuck):
        detector.named = found.thruster
    set_state(watch, found.thruster, stuck, gain)
    if stuck:
        _acquit_all(watch)
        _suspect_stuck(detector.evidence, watch)
    unit.suspect, detector.has_news = INNOCENT, True


@rule
def _accept_load(detector: Detector, watch: Watch, seconds: float) -> None:
    """Take the residuals for an outside load. One that keeps changing counts as noise."""
    monitor: Monitor = watch.monitors[0]
    evidence, steady = detector.evidence, fits(detector.evidence, load_score(detector.evidence))
    restless = not steady or detector.frame < detector.calm_from
    detector.calm_from, remains = detector.frame + _CALM_FRAMES, 0.0
    for k in range(6):
        square = evidence.squares[k] / evidence.frames
        monitor.unrest[k] += square * restless
        monitor.load[k] += steady * evidence.weighted[k] / evidence.weights[k]
        monitor.load_variance[k] = 1.0 / evidence.weights[k] + square * restless
        remains += evidence.weight[k] * monitor.load[k] ** 2
    if restless or detector.suspect != NOBODY:
        abandon(detector, watch)
        return
    if remains > ALARM:
        # The load is there with every thruster silent, so those that fired are not to blame.
        _acquit_all(watch)
        _suspect_stuck(evidence, watch)
    next_suspect(detector, watch, seconds)


@rule
def investigate(detector: Detector, watch: Watch, seconds: float) -> None:
    evidence, suspect = detector.evidence, detector.suspect
    best, second = best_explanation(watch)
    load = load_score(evidence)
    is_quiet = best.score < HINT and load < ALARM and fits(evidence, 0.0)
    explains = best.score >= HINT and fits(evidence, best.score) and best.score > load - MARGIN
    is_clear = best.score > max(second, load) + MARGIN and best.information > _RESOLVED
    is_odd = best.stuck and abs(best.gain - watch.thrusters[best.thruster].gain) > _IGNORES_BELOW
    if explains and is_clear and evidence.frames >= _LEAST_FRAMES * (3 if is_odd else 1):
        _conclude(detector, watch, best)
        next_suspect(detector, watch, seconds)
    elif evidence.frames >= _MAX_FRAMES:
        detector.suspect = max(suspect, 0)
        _accept_load(detector, watch, seconds)
    elif is_quiet:
        cleared = suspect == NOBODY or explanation(watch, suspect, False).information > _RESOLVED
        if cleared and evidence.frames >= detector.least_frames:
            next_suspect(detector, watch, seconds)
        else:
            plan_test(detector, watch, suspect, seconds)
    elif explains or evidence.frames < 2:
        plan_test(detector, watch, best.thruster if explains else suspect, seconds)
    elif evidence.fired:
        for i in range(len(watch.thrusters)):
            if explanation(watch, i, False).information > 0.0:
                watch.thrusters[i].suspect = MAY_BE_WEAK
        stop_tests(detector, watch, SURVEYING)
    else:
        _accept_load(detector, watch, seconds)
