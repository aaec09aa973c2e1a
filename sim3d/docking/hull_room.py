"""Whether two hulls leave room for a mechanism's whole travel."""

from sim3d.collision.gap import gap_between
from sim3d.docking.conditions import mated_pose, port_axes
from sim3d.docking.port import Port
from sim3d.dynamics.body import point_motion
from sim3d.spatial import IDENTITY, X_AXIS, add_scaled, rotate, vec

_TOUCHING = 1e-4
"""Diameters."""
_MAX_ADVANCES = 200


def stroke_to_hulls(active: Port, passive: Port, travel: float) -> float | None:
    """The stroke (m) at which the two ships touch, head on and with no lunge, if that is within `travel`."""
    own, other = active.ship.collider, passive.ship.collider
    hull = own.shape.subset(tuple(index for index, owner in enumerate(own.owners) if owner is not active))
    axes = port_axes(other.body[0], passive.frame[0])
    mating, outward = point_motion(other.body[0], vec(passive.frame["point"][0]))[0], rotate(axes, X_AXIS)
    trial, stroke = own.body.copy(), 0.0
    for _ in range(_MAX_ADVANCES):
        point = add_scaled(mating, outward, passive.mechanism.stroke - stroke)
        pose = mated_pose(active.frame[0], vec(trial["center"][0]), point, axes, IDENTITY)
        trial["position"], trial["orientation"] = pose
        gap = gap_between(trial, hull, other.body, other.shape)
        if gap < _TOUCHING * passive.mechanism.diameter:
            return stroke
        if (stroke := stroke + gap) >= travel:
            break
    return None


def too_much_travel(stroke: float) -> str:
    """The warning for a `stroke_to_hulls`."""
    return (
        f"The mechanism cannot use all of its travel: the ships collide at a stroke of {stroke:.3g} m "
        "head on, and sooner when tilted."
    )
