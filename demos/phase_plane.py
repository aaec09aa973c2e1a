"""A phase-plane controller with its own jet table, which docks the capsule. A campaign sets it beside `Dock`:

    sim3d campaign demos/phase_plane.toml --code demos/phase_plane.py --out phase-plane

Each of six axes is controlled alone. In the plane of its error and rate, a switching curve leads to zero.
The jets fire only when the state leaves a channel round that curve, so the ship mostly coasts.
"""

from fnmatch import fnmatch

import numpy as np

from sim3d.spatial import compose, conjugate, rotation_vector, to_matrix

JETS = [  # For each body axis, the jets that push the negative way and the positive way.
    (["front_*_x"], ["rear_*_x"]),
    (["*_port_*_y"], ["*_starboard_*_y"]),
    (["*_top_z"], ["*_bottom_z"]),
    (["*_starboard_top_y", "*_port_bottom_y"], ["*_port_top_y", "*_starboard_bottom_y"]),
    (["front_*_bottom_z", "rear_*_top_z"], ["front_*_top_z", "rear_*_bottom_z"]),
    (["front_port_*_y", "rear_starboard_*_y"], ["front_starboard_*_y", "rear_port_*_y"]),
]
ACCELERATION = np.array([0.107, 0.107, 0.107, 0.059, 0.034, 0.034])  # What each row gives: m/s^2, rad/s^2.
RATE_LIMIT = np.array([0.3, 0.2, 0.2, *np.radians([1, 1, 1])])
CHANNEL = np.array([0.004, 0.004, 0.004, *np.radians([0.08, 0.08, 0.08])])  # Half its width, in rate.
SLOPE = 0.08  # Of the switching curve, per second.
CLOSING_SPEED = 0.075
FACING = (0, 0, 1, 0)  # Half a turn about z, as a quaternion.


class PhasePlane:
    failure = None

    def __init__(self, ship, port, target, width=1.0):
        owner, name = target.split(".")
        self.port, self.target = ship.ports[port], ship.world.ships[owner].ports[name]
        self.channel, self.done, self.stage = width * CHANNEL, False, "approach"
        names = ship.thrusters.configuration.names
        self.table = np.array(
            [[[any(fnmatch(name, jets) for jets in way) for name in names] for way in axis] for axis in JETS]
        )

    def update(self, ship, dt):
        self.done = self.port.stage == "latched"
        if self.port.stage == "contact":
            self.stage = "pushing"
            ship.thrusters.command(dt / 2 * self.table[0, 1])
        own, other = ship.estimate, ship.estimate.of(self.target.ship)
        if self.port.stage != "free" or not (own.known and other.known):
            return
        goal = compose(compose(other.orientation, self.target.spec.orientation), FACING)
        to_body, to_goal = to_matrix(own.orientation).T, to_matrix(goal).T
        # The center of mass closes on the target's along the port's axis, which passes through that.
        gap = own.conditions(self.port, self.target).distance
        aside = (to_goal @ (own.position - other.position))[1:]
        tilt = np.array(rotation_vector(compose(conjugate(goal), own.orientation)))
        curve = [CLOSING_SPEED + 0.02 * max(gap - 3, 0), *(-SLOPE * aside), *(-2 * SLOPE * tilt)]
        wanted = np.clip(curve, -RATE_LIMIT, RATE_LIMIT)
        slip = to_goal.T @ wanted[:3] + other.velocity - own.velocity
        miss = np.concatenate([to_body @ slip, wanted[3:] - to_body @ own.angular_velocity])

        on_times = np.where(abs(miss) > self.channel, np.clip(abs(miss) / ACCELERATION, 0.02, dt), 0)
        jets = self.table[range(6), (miss > 0).astype(int)]
        ship.thrusters.command(np.minimum(on_times @ jets, dt))
        self.telemetry = {"gap": gap, "aside": np.hypot(*aside), "tilt_deg": np.degrees(np.linalg.norm(tilt))}


PILOTS = {"phase-plane": PhasePlane}


def measure(run):
    """Valves wear with each pulse."""
    return {"pulses": sum(thruster.fire_count for thruster in run.world.ships["capsule"].thrusters)}
