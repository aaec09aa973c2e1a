"""The tasks that dock from nearby."""

import math
from typing import Any

from sim3d.compiled import fused_rule
from sim3d.envs import Memory, Scene, observation, potential
from sim3d.envs.task import FINE_RATE
from sim3d.envs.tasks.gentle import SLIDE_TIME, TOP_SPEED, GentleTask, mismatch
from sim3d.spatial import Vec, vec

_GATE, _TAPER = 1.0, 2.0
"""A gentle approach is down to contact speed this many meters out, and this many more for each meter off the
axis."""


@fused_rule
def gentle_velocity(position: Vec, contact_speed: float) -> Vec:
    """Of an approach that joins the axis and slows to `contact_speed`, in the axes of the target's port."""
    offset = math.sqrt(position[1] * position[1] + position[2] * position[2])
    pace = -1.0 / (SLIDE_TIME + offset / TOP_SPEED)
    room = max(0.0, position[0] - _GATE - _TAPER * offset)
    closing = contact_speed + room / (3.0 * SLIDE_TIME + room / TOP_SPEED)
    return -closing, position[1] * pace, position[2] * pace


class DockTask(GentleTask):
    """Make first contact within every contact limit."""

    goal = "port"
    defaults = {
        "time_limit": 400.0,
        # With much less, a learner may never risk a contact. With much more, it hurries and misses.
        "weights": {"success": 20.0},
        "start": {"cone_deg": 30, "angle_deg": 15, "speed": 0.05, "rate_deg": 0.5},
    }
    contact_speed = Memory()

    def prepare(self, scene: Scene) -> None:
        assert scene.port and scene.target_port
        self.contact_speed = scene.port.coupling(scene.target_port).closing_speed

    @observation(scale=FINE_RATE, compiled=True)
    def target_rate(self: Any, state: Any) -> Any:
        return state.target_rate

    @observation(limit=1.0, compiled=True)
    def touching(self: Any, state: Any) -> Any:
        return state.touching

    @potential(compiled=True)
    def guidance(self: Any, state: Any) -> Any:
        return mismatch(state, gentle_velocity(vec(state.position), self.contact_speed))


class CaptureTask(DockTask):
    """Go on past first contact, until the latches capture."""

    until_capture = True
    # The latches forgive a rough contact, so only the safety cost keeps a learner from ramming.
    defaults = {"weights": {"success": 10.0, "safety": 2.0}}


class DockHardTask(DockTask):
    """Meet a tumbling target from rest, on typical sensors, with a thruster that fails unannounced."""

    defaults = {
        "time_limit": 1500.0,
        "navigation": "typical",
        "bounds": {"position": 150, "attitude_deg": 180},
        "start": {
            "distance": (15, 30),
            "target_rate_deg": (0.2, 0.5),
            "at_rest": True,
            "stuck_off": 1,
            "fault_time": (0, 30),
        },
    }

    @observation(scale=0.05, compiled=True)
    def acceleration(self: Any, state: Any) -> Any:
        return state.acceleration

    @observation(scale=2.0, compiled=True)
    def last_seen(self: Any, state: Any) -> Any:
        return state.last_seen
