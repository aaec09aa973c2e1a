"""Puts an observation together: the task's values and, if asked for, the critic's and pictures."""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim3d.compiled import Rows
from sim3d.envs.fleet import Fleet
from sim3d.envs.spaces import Singles
from sim3d.envs.threads import ThreadPool
from sim3d.model.spec import ShipModel

if TYPE_CHECKING:
    from sim3d.render.batch import PortCamera

Picture = NDArray[np.uint8]

_FRAME = 640, 480
_HIGHEST = {"pixels": 255, "depth": np.inf, "mask": 3}


class Observer:
    """`space` is that of one environment's observation."""

    def __init__(self, fleet: Fleet, threads: int | None = None) -> None:
        self._fleet, settings, scorer = fleet, fleet.settings, fleet.scorer
        scorer.lay_out_observations(len(fleet.ship.thrusters))
        self._pool = ThreadPool(fleet.count, threads, least_share=2)
        self._others: list[ShipModel] = [fleet.scene.target.model] if fleet.scene.target else []
        self._camera: PortCamera | None = None
        parts: dict[str, spaces.Space[Any]] = {"state": scorer.space(scorer.observation_names)}
        if settings.critic:
            parts["critic"] = scorer.space(scorer.critic_names)
        if settings.camera:
            for key, blank in self._port_camera().new_pictures(1).items():
                parts[key] = spaces.Box(0, _HIGHEST[key], blank.shape[1:], blank.dtype.type)
        self.is_plain = len(parts) == 1
        self.space = parts["state"] if self.is_plain else spaces.Dict(parts)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_camera": None}

    def look_at(self, others: list[ShipModel]) -> None:
        """Have the camera see these ships, in place of the target."""
        if list(map(id, others)) != list(map(id, self._others)):
            self._others, self._camera = others, None

    def batch(self, observations: Singles, chosen: Rows | None = None, others: Rows | None = None) -> Any:
        """The whole observation of each environment, or of those `chosen`.

        `others` has the bodies of what the camera sees, by default the targets.
        """
        fleet, which = self._fleet, slice(None) if chosen is None else chosen
        if self.is_plain:
            return observations[which]
        parts = {"state": observations[which]}
        if fleet.settings.critic:
            parts["critic"] = fleet.last_observations(True, chosen)[which]
        if fleet.settings.camera:
            camera, bodies = self._port_camera(), fleet.bodies[which]
            seen = fleet.targets[which, None][:, : len(self._others)] if others is None else others
            suns, pictures = fleet.episodes["drawn"]["sun"][which].copy(), camera.new_pictures(len(bodies))
            if chosen is None:
                self._pool.run(lambda _, first, last: camera.draw(bodies, seen, suns, pictures, first, last))
            else:
                camera.draw(bodies, seen, suns, pictures, 0, len(bodies))
            parts |= pictures
        return parts

    def one(self, observations: Singles, others: Rows | None = None) -> Any:
        """That of a fleet's only environment."""
        return observations[0] if self.is_plain else picked(self.batch(observations, None, others), 0)

    def frame(self, n: int) -> Picture:
        """Environment `n`, seen from behind its ship."""
        from sim3d.render import Renderer, Snapshot, figure_of, tracking_camera

        fleet, target = self._fleet, self._fleet.scene.target
        ship = figure_of(fleet.ship.model, fleet.in_world(fleet.bodies, n), fleet.firing["thrust"][n])
        other = figure_of(target.model, fleet.in_world(fleet.targets, n)) if target else None
        return Renderer(*_FRAME).draw(
            Snapshot((ship, other) if other else (ship,)), tracking_camera(ship, other)
        )

    def _port_camera(self) -> "PortCamera":
        if self._camera is None:
            from sim3d.render.batch import PortCamera

            ship, port, settings = self._fleet.ship, self._fleet.scene.port, self._fleet.settings
            name = port.name if port else settings.port and ship.ports[settings.port].name
            name = name or next(iter(ship.ports), None)
            self._camera = PortCamera(ship.model, name, self._others, settings.pixels or 0, settings.camera)
        return self._camera


def picked(observations: Any, n: int) -> Any:
    """One environment's observation, from those of several."""
    if isinstance(observations, dict):
        return {key: value[n] for key, value in observations.items()}
    return observations[n]
