"""A mechanism's numbers for one pair of ships: the user's settings, and defaults that suit the two masses."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from sim3d.compiled import Array, Floats4, Floats6, Record, Rows
from sim3d.docking.law import Law, both_ways, set_curve
from sim3d.docking.load_limits import LoadLimits
from sim3d.docking.mechanism import STANDARD_DIAMETERS, mechanism_for
from sim3d.model.port_settings import AXES, by_axis
from sim3d.model.spec import PortSpec

Floats6x6 = Annotated[Array, np.dtype((np.float64, (6, 6)))]


class Design(NamedTuple):
    """Defaults for a port of the standard's size. Each four are for x; y and z; roll; pitch and yaw."""

    limit: tuple[float, float, float, float]
    """Force limits over the two ships' reduced mass: m/s^2 and, for torques, m^2/s^2."""
    travel: tuple[float, float, float, float]
    """m and rad."""
    reach: float
    """How far (m) the head can lunge."""
    free_pace: float
    """The longest step before it is caught, in contact steps. A ring knocks on many points in turn."""


# The axial limit keeps 25 t inside the standard's 3,500 N. The others are low enough for the lunge to line
# the head up against them before it pushes the ships apart. A probe's ball turns freely until it is caught.
_DESIGNS = {
    "ring": Design((0.125, 0.008, 0.004, 0.016), (0.15, 0.25, math.radians(10), math.radians(10)), 0.5, 0.5),
    "probe": Design((0.125, 0.016, 0.02, 0.06), (0.08, 0.25, math.radians(20), math.radians(15)), 0.4, 1.0),
}
_STANDARD_SHARES = 0.85, 0.4, 0.4, 0.5
"""Of the standard's loads. Two axes add up to one load, and a force off the axis adds to the torques."""
_USUAL_LENGTH = 7.0
"""m: the ships' radius of gyration about the port. Longer ones swing harder, so they get higher limits."""
_LUNGE_SHARE = 0.7
"""Of the default axial limit."""
_LUNGE_SPEED = 0.25
_DAMPING_RATE = 3.0
"""1/s: damping over mass. So high that each axis slips at its force limit for most of its stroke."""
_BUCKLING_TIME = 0.3
"""Seconds. The default dampers are firm enough that the axial limit takes this long to fold two ships up."""
_CENTERING_RATE = 0.03
"""1/s: stiffness over damping."""
_DAMPING_RATIO = 0.4
"""For a user's spring that comes with no damper."""
_STOP_FREQUENCIES = np.array([30.0, 10.0, 10.0, 10.0, 10.0, 10.0])
_STOP_DAMPING_RATIO = 0.16
"""This gives a stop a restitution of 0.6."""
_HEAD_SHARE, _MOST_HEAD_SHARE = 0.003, 0.03
"""The head's mass as a share of the axial mass, and at most of the mass in any axis."""
_USUAL_SPEED = 0.1
_DRAW_SHARE = 0.6
"""Of a force limit, or of the default one if that is less, that drawing in plans to use."""
_DRAW_ACCELERATION = 0.01


class Tuning(Record):
    """What stays the same throughout one meeting. Axes are the active port's, at its mating point."""

    mass: Floats6x6  # of the two ships against each other: load over relative acceleration
    mobility: Floats6  # acceleration over load, with the other axes free
    head_mass: Floats6
    arm: Floats6  # m for each unit of an axis, so that angles can be weighed against distances
    draw_load: Floats6
    time_scale: float  # 1, or less for a port that is smaller than the standard's
    free_pace: float
    lunge: float
    lunge_speed: float
    reach: float
    gimbal: float
    stroke: float
    diameter: float
    mouth: float
    tolerance: Floats4  # a `CaptureTolerance`
    symmetry: float  # rad
    break_force: float
    break_torque: float
    law: Law


def tune(active: PortSpec, passive: PortSpec, mobility: Array, standard: LoadLimits | None) -> Rows:
    """One row. `mobility` (6 x 6) is the ports' relative acceleration for a load between them.

    Where the `standard` covers the two ships, the default limits keep inside it.
    """
    rows = Tuning.rows(1)
    tuning: Tuning = rows[0]
    head, seat, design = mechanism_for(active), mechanism_for(passive), _DESIGNS[active.kind]
    size = head.diameter / STANDARD_DIAMETERS[active.kind]
    tuning.time_scale = quick = min(1.0, size)
    tuning.mass, tuning.mobility = np.linalg.inv(mobility).astype(float), mobility.diagonal()
    free_mass = 1 / tuning.mobility
    tuning.arm = np.repeat([1.0, head.diameter / 2], 3)

    length = max(1.0, math.sqrt(tuning.mass.diagonal()[4:].max() / tuning.mass[0, 0]) / _USUAL_LENGTH)
    levers = np.repeat([1.0, max(size, length) if active.kind == "probe" and length > 1 else size], 3)
    limits = tuning.mass[0, 0] * _six(design.limit) * levers * math.sqrt(length) / quick
    if standard:
        allowed = standard.compression, standard.shear, standard.torsion, standard.bending
        limits = np.minimum(limits, _six(allowed) * _six(_STANDARD_SHARES))
    travels = _six(design.travel) * np.repeat([size, 1.0], 3)
    _set_law(tuning, active, passive, limits, travels)
    tuning.draw_load = _DRAW_SHARE * np.minimum(limits, tuning.law.force_limit)
    tuning.draw_load[0] = min(tuning.draw_load[0], _DRAW_ACCELERATION * free_mass[0] / quick)

    mass = min(_HEAD_SHARE * free_mass[0], _MOST_HEAD_SHARE * free_mass[:3].min())
    inertia = min(0.75 * mass * (head.diameter / 2) ** 2, _MOST_HEAD_SHARE * free_mass[3:].min())
    # Only its ship turns a probe, so to pybullet it has a vast inertia.
    tuning.head_mass = np.repeat([mass, 1e4 * mass * head.gimbal**2 or inertia], 3)
    tuning.lunge = least(active.lunge, passive.lunge, _LUNGE_SHARE * limits[0])
    tuning.lunge_speed, tuning.reach, tuning.free_pace = _LUNGE_SPEED, design.reach * size, design.free_pace
    tuning.gimbal, tuning.stroke, tuning.diameter = head.gimbal, seat.stroke, seat.diameter
    tuning.mouth, tuning.symmetry = head.lead + seat.lead, math.radians(seat.symmetry_deg)
    tuning.tolerance = (
        np.maximum(seat.tolerance, head.tolerance) if active.kind == "ring" else np.array(seat.tolerance)
    )
    tuning.break_force = least(active.break_force, passive.break_force, math.inf)
    tuning.break_torque = least(active.break_torque, passive.break_torque, math.inf)
    return rows


def least(first: float | None, second: float | None, default: float) -> float:
    """A setting is that of the pair: where both ports give one, the lesser holds."""
    return min((value for value in (first, second) if value is not None), default=default)


def _six(values: tuple[float, float, float, float]) -> Array:
    return np.repeat(values, (1, 2, 1, 2))


def _set_law(tuning: Tuning, active: PortSpec, passive: PortSpec, limits: Array, travels: Array) -> None:
    law, quick = tuning.law, tuning.time_scale
    law.usual_rate = _USUAL_SPEED / tuning.arm
    strokes = dict(passive.stroke_table or ()) | dict(active.stroke_table or ())
    rates = dict(passive.rate_table or ()) | dict(active.rate_table or ())
    lever = math.sqrt(
        max(tuning.mobility[1:3].sum() - 2 * tuning.mobility[0], 0.0) / tuning.mobility[4:].sum()
    )
    lever = max(lever, tuning.arm[3])
    least_damping = _BUCKLING_TIME * quick * limits[0] * _six((0.0, 1 / lever, 0.0, lever))
    for axis, name in enumerate(AXES):

        def given(setting: str, default: float, axis: int = axis) -> float:
            own, other = by_axis(getattr(active, setting)), by_axis(getattr(passive, setting))
            return least(own[axis], other[axis], default)

        mass = 1 / tuning.mobility[axis]
        stiffness, damping = given("stiffness", math.nan), given("damping", math.nan)
        own_spring = name in strokes or not math.isnan(stiffness)
        own_damper = name in rates or not math.isnan(damping)
        usual_damping = max(_DAMPING_RATE / quick * tuning.mass[axis, axis], least_damping[axis])
        if name in strokes:
            stiffness = max(force / at for at, force in strokes[name] if at)
        elif not own_spring:
            stiffness = _CENTERING_RATE / quick * given("damping", usual_damping)
        if not own_damper:
            damping = (
                2 * _DAMPING_RATIO * math.sqrt(stiffness * mass)
                if stiffness and own_spring
                else usual_damping
            )
        set_curve(law.springs, law.spring_points, axis, both_ways(strokes.get(name, ((1.0, stiffness),))))
        set_curve(law.dampers, law.damper_points, axis, both_ways(rates.get(name, ((1.0, damping),))))
        # A user's spring or damper is not cut off by a limit that the user never gave.
        law.force_limit[axis] = given("force_limit", math.inf if own_spring or own_damper else limits[axis])
        law.travel[axis] = given("travel", travels[axis])
        law.stop_stiffness[axis] = stop = given(
            "stop_stiffness", mass * (_STOP_FREQUENCIES[axis] / quick) ** 2
        )
        law.stop_damping[axis] = 2 * _STOP_DAMPING_RATIO * math.sqrt(stop * mass)
