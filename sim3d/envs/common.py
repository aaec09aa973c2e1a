"""What the single and vector environments offer alike."""

from collections.abc import Mapping
from typing import Any

from sim3d.envs.ability import warn_if_unable
from sim3d.envs.advisor import Advisor
from sim3d.envs.arena import Arena
from sim3d.envs.fleet import Fleet
from sim3d.envs.infos import Infos
from sim3d.envs.observer import Observer
from sim3d.envs.saving import restore_state, save_state
from sim3d.envs.settings import Settings
from sim3d.errors import InputError, UnknownNameError
from sim3d.model.files import shown


class Common:
    """Settings, curricula, saved states and pickling."""

    _arguments: dict[str, Any]
    """Those that would build this environment again."""

    def _build(self, settings: Settings, count: int | None = None, threads: int | None = None) -> None:
        self._arena = arena = Arena(settings, in_orbit=count is None)
        self.fleet = fleet = Fleet(arena.scene, arena, count, threads)
        self._observer, self._advisor = Observer(fleet, threads), Advisor(fleet)
        self._infos = Infos(fleet.scorer.reasons, fleet.scorer.cost_names)
        warn_if_unable(fleet.settings, arena.ship)
        self._has_own_rules = bool(settings.reward or settings.success or settings.failure)
        self.task = fleet.scorer.task
        """The environment's own copy of its task, with every environment's memory."""
        self.observation_names = fleet.scorer.observation_names
        """Where each named part lies in an observation (in its "state", if it is a dictionary)."""
        self.critic_names = fleet.scorer.critic_names
        """The same, for its "critic"."""
        self._render_metadata = {
            "render_modes": ["rgb_array"],
            "render_fps": 1.0 / (settings.dt * settings.action_repeat),
        }

    @property
    def settings(self) -> Settings:
        """Every keyword's value, with the task's defaults filled in."""
        return self.fleet.settings

    def configure(self, **changes: Any) -> None:
        """Change `navigation` or keys of `start` for the episodes that begin later, or `weights` at once."""
        self.fleet.configure(changes)

    def save_state(self) -> dict[str, Any]:
        """A copy of the whole state, random streams included."""
        return save_state(self.fleet) | {"pilots": self._advisor.save()}

    def restore_state(self, saved: Mapping[str, Any]) -> None:
        """Go back to what `save_state` returned, here or in an environment with the same settings."""
        restore_state(self.fleet, saved)
        self._advisor.restore(saved.get("pilots"))

    def _close(self) -> None:
        if hasattr(self, "_advisor"):
            self._advisor.close()
        if hasattr(self, "_arena"):
            self._arena.world.close()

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
            if not isinstance(options["start"], Mapping):
                raise InputError(f'The option "start" must be a dictionary, not {shown(options["start"])}')
            self.fleet.configure(options["start"])
        return options


def checked_seed(seed: object) -> int | None:
    """`seed` as a plain whole number, or None."""
    if seed is not None and (
        isinstance(seed, bool) or not hasattr(seed, "__index__") or seed.__index__() < 0
    ):
        raise InputError(f"A seed must be a whole number, 0 or more, not {shown(seed)}")
    return None if seed is None else int(seed.__index__())
