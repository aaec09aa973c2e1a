"""The 3D scene in the browser.

The browser's camera stays near the origin, where the user can orbit it, and the world is moved past it.
That keeps single precision enough at any distance, and gives a replay page a camera that follows.
"""

import itertools
import math
from typing import Any

import numpy as np
import viser

from sim3d.compiled import Array
from sim3d.render import marks, sky
from sim3d.render.cameras import Camera
from sim3d.render.snapshot import Snapshot
from sim3d.spatial import from_matrix, vec
from sim3d.view.ship_node import NO_SHADOWS, ShipNode, wxyz

_MAX_ARROWS = 8
_SKY_DISTANCE = 1e6
"""In distances to the near plane."""
_STAR_SIZE = 0.0012


class Scene:
    """Shows snapshots through a viser server, sending only what has changed."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server, self._scene = server, server.scene
        scene = server.scene
        scene.configure_default_lights(False, cast_shadow=False)
        scene.configure_environment_map(None)
        self._world = scene.add_frame("/world", show_axes=False)
        scene.add_light_directional("/world/sun", color=(255, 248, 235), intensity=2.5, position=vec(sky.SUN))
        scene.add_light_directional(
            "/world/planetshine", color=(130, 175, 255), intensity=0.9, position=vec(sky.PLANET_AXES[:, 2])
        )
        scene.add_light_directional("/fill", intensity=0.9, position=(-1.0, 0.3, 0.5))
        scene.add_light_ambient("/world/starlight", color=(225, 232, 255), intensity=0.45)
        self._stars = scene.add_point_cloud(
            "/world/stars",
            *sky.stars(),
            point_size=_STAR_SIZE,
            point_shape="circle",
            precision="float32",
            point_shading="flat",
        )
        self._planet = scene.add_image(
            "/world/planet",
            np.asarray(sky.planet()),
            *(2 * sky.PLANET_SPAN,) * 2,
            format="jpeg",
            jpeg_quality=88,
            wxyz=wxyz(from_matrix(sky.PLANET_AXES)),
            **NO_SHADOWS,
        )
        self._dots = scene.add_point_cloud(
            "/world/dots", np.zeros((0, 3)), marks.TRAIL, point_shape="circle", precision="float32"
        )
        self._arrows: list[tuple[viser.LineSegmentsHandle, viser.LabelHandle]] = []
        self._ships: dict[str, ShipNode] = {}
        self._numbers = itertools.count()
        self._trails = marks.Trails()
        self._distance = 1.0

    def cut(self, camera: Camera) -> None:
        """Put every page's camera where this one is, undoing any orbiting."""
        self._distance, sky_distance = math.dist(camera.eye, camera.aim), _SKY_DISTANCE * camera.near
        right, down, forward = camera.view @ camera.axes[:, 2]
        up = forward, -right, -down
        lenses: list[Any] = [client.camera for client in self._server.get_clients().values()]
        for lens in [*lenses, self._server.initial_camera]:
            lens.position, lens.look_at = (-self._distance, 0.0, 0.0), (0.0, 0.0, 0.0)
            lens.fov, lens.near, lens.far = camera.fov, camera.near, 100 * sky_distance
        self._server.initial_camera.up = up
        for lens in lenses:
            lens.up_direction = up
        # The stars are the nearer, since the planet's picture is black round its edge.
        self._stars.scale = 0.1 * sky_distance
        self._planet.scale, self._planet.position = sky_distance, sky_distance * sky.PLANET_AXES[:, 2]

    def show(self, snapshot: Snapshot, camera: Camera) -> None:
        """Draw one moment, as `camera` sees it."""
        right, down, forward = camera.view
        turn = np.array([forward, -right, -down])
        self._world.wxyz = wxyz(from_matrix(turn))
        # viser drops a move of under 1e-5 of a position, so all are measured from the point in focus.
        focus = camera.position + self._distance * forward

        nearest, far = marks.near_and_far(snapshot.figures, camera.origin)
        near = {figure.name: figure for figure in nearest}
        self._trails.extend(Snapshot(tuple(nearest), snapshot.time))
        for name, node in list(self._ships.items()):
            if name not in near or near[name].look is not node.look:
                self._ships.pop(name).remove()
        for name, figure in near.items():
            if name not in self._ships:
                self._ships[name] = ShipNode(self._scene, f"/world/ship{next(self._numbers)}", figure)
            self._ships[name].show(figure, camera, focus, self._trails.paths[name])
        dots = np.reshape([figure.position for figure in far], (-1, 3))
        self._dots.points = (dots - focus).astype(np.float32)
        self._dots.point_size = max((figure.look.radius for figure in far), default=1.0)
        self._show_contacts(snapshot, focus)

    def _show_contacts(self, snapshot: Snapshot, focus: Array) -> None:
        contacts = snapshot.contacts[:_MAX_ARROWS]
        while len(self._arrows) < len(contacts):
            path = f"/world/contact{len(self._arrows)}"
            line = self._scene.add_line_segments(
                path, np.zeros((1, 2, 3)), marks.CONTACT, thickness=4, thickness_units="screen"
            )
            self._arrows.append((line, self._scene.add_label(f"{path}/force", "", anchor="center-left")))
        for (line, label), contact in itertools.zip_longest(self._arrows, contacts):
            line.visible = contact is not None
            if contact is not None:
                ends, text = marks.contact_arrow(contact, snapshot)
                line.position, line.points = ends[0] - focus, (ends - ends[0])[None].astype(np.float32)
                label.text = f"•  {text}"
