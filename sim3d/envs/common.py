"""What the single and vector environments offer alike."""

from collections.abc import Mapping
from typing import Any

from sim3d.envs.ability import warn_if_unable
from sim3d.envs.arena import Arena
from sim3d.envs.cameras import Cameras
from sim3d.envs.fleet import Fleet
from sim3d.envs.saving import restore_state, save_state
from sim3d.envs.settings import Settings
from sim3d.envs.spaces import observation_space
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown


class Common:
    """Settings, curricula, saved states and pickling."""

    _arguments: dict[str, Any]
    """Those that would build this environment again."""

    def _build(self, settings: Settings, count: int | None = None, threads: int | None = None) -> None:
        self._arena = arena = Arena(settings)
        if settings.docks:
            settings = settings.suited_to(arena.port.coupling(arena.target_port).mouth)
        self.fleet = fleet = Fleet(settings, arena, count, threads)
        self._cameras = Cameras(fleet)
        warn_if_unable(settings, arena.ship)
        self._has_own_rules = bool(settings.reward or settings.success or settings.failure)
        self._pixels = settings.pixels
        self._one_observation = observation_space(fleet.observation_size, settings.pixels)
        self.observation_names = fleet.observation_names
        """Where each named part lies in an observation (in its "state", if it has pixels)."""
        self._render_metadata = {
            "render_modes": ["rgb_array"],
            "render_fps": 1.0 / (settings.dt * settings.action_repeat),
        }

    @property
    def settings(self) -> Settings:
        """Every keyword's value, with the task's defaults filled in."""
        return self.fleet.settings

    def configure(self, **start: Any) -> None:
        """Change some of `start` for the episodes that begin from now on. Those under way are not touched."""
        self.fleet.configure(start)

    def save_state(self) -> dict[str, Any]:
        """A copy of the whole state, random streams included."""
        return save_state(self.fleet)

    def restore_state(self, saved: Mapping[str, Any]) -> None:
        """Go back to what `save_state` returned, here or in an environment with the same settings."""
        restore_state(self.fleet, saved)

    def __getstate__(self) -> dict[str, Any]:
        arguments = {**self._arguments, "model": self.fleet.ship.model}
        return {"arguments": arguments, "spec": getattr(self, "spec", None), "state": self.save_state()}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        type(self).__init__(self, **pickled["arguments"])
        self.spec = pickled["spec"]
        self.restore_state(pickled["state"])

    def _take_options(self, options: object, *others: str) -> Mapping[str, Any]:
        """Apply `reset`'s option "start"."""
        if options is None:
            return {}
        if not isinstance(options, Mapping):
            raise InputError(f"options must be a dictionary, not {shown(options)}")
        for name in options.keys() - {"start", *others}:
            raise UnknownNameError("option", name, ["start", *others])
        if "start" in options:
            self.fleet.configure(options["start"])
        return options


def checked_seed(seed: object) -> int | None:
    """`seed` as a plain whole number, or None."""
    if seed is not None and (
        isinstance(seed, bool) or not hasattr(seed, "__index__") or seed.__index__() < 0
    ):
        raise InputError(f"A seed must be a whole number, 0 or more, not {shown(seed)}")
    return None if seed is None else int(seed.__index__())
