"""A column's name in words, with its unit."""

from sim3d.campaign.criteria import QUANTITIES

_UNITS = {
    "mass": "kg",
    "propellant": "kg",
    "inertia": "kg m²",
    "stiffness": "N/m",
    "stop_stiffness": "N/m",
    "damping": "N s/m",
    "velocity": "m/s",
    "angular_velocity": "rad/s",
    "power_limit": "W",
    **dict.fromkeys(("force_limit", "lunge", "push", "max_thrust", "break_force"), "N"),
    **dict.fromkeys(("tension", "compression", "brief_compression", "shear"), "N"),
    **dict.fromkeys(("break_torque", "bending", "torsion"), "N m"),
    **dict.fromkeys(("position", "center_of_mass", "travel", "diameter", "distance", "stop_at"), "m"),
    **dict.fromkeys(("dt", "contact_step", "duration", "at", "seconds", "min_on_time", "ramp_time"), "s"),
}
"""Of the scenario's settings, by their last word."""
_NAMES = {
    "peak_penetration": "peak stroke",
    "pitch_yaw_deg": "pitch and yaw",
    "pitch_yaw_rate_deg": "pitch and yaw rate",
}
_UNSPOKEN = {"contact_test", "ship", "ports", "thrusters", "tanks"}
"""Parts of a key that only say where to look."""


def words(key: str) -> str:
    """Such as "capsule nose stiffness" for `ship.capsule.ports.nose.stiffness`."""
    *owners, last = key.split(".")
    said = [owner for owner in owners if owner not in _UNSPOKEN]
    text = " ".join([*said, _NAMES.get(last, last.removesuffix("_deg").replace("_", " "))])
    return text if said else text[:1].upper() + text[1:]


def unit(key: str) -> str:
    """Empty if it has none, or if it is not known."""
    *_, owner, last = "", *key.split(".")
    name = owner if last in ("x", "y", "z") else last
    if name.endswith("_deg"):
        return "deg/s" if name.endswith(("rate_deg", "velocity_deg")) else "deg"
    return QUANTITIES.get(name) or (_UNITS.get(name, "") if key not in QUANTITIES else "")


def label(key: str, own: list[str]) -> str:
    """The words and the unit. The user's `own` measurements keep their names."""
    if key in own:
        return key
    return f"{words(key)} ({unit(key)})" if unit(key) else words(key)
