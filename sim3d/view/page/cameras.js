// Where to look from. The rigs are those of sim3d/render/cameras.py, and a test holds the two together.

import { find, portOf, rangeOf, toWorld } from "sim3d/flight";
import {
  AXES,
  IDENTITY,
  ZERO,
  about,
  add,
  clamp,
  compose,
  distance,
  dot,
  levelTurn,
  norm,
  radians,
  rotate,
  scale,
  sub,
} from "sim3d/math";

const LEAST_ASPECT = 1.75; // A narrower view is widened, so that it still shows all that the rig frames.

export const orbit = { yaw: 0, pitch: 0, zoom: 1, pan: [0, 0] };

export function resetOrbit() {
  Object.assign(orbit, { yaw: 0, pitch: 0, zoom: 1, pan: [0, 0] });
}

// Its `axes` are the picture's right, up and forward, in the world frame. `focal` is in pixels.
export function cameraFor(view, ship, snapshot, width, height) {
  const { origin, turn, eye, aim, near, fov, port } = rigFor(view, ship, snapshot);
  const facing = compose(levelTurn(sub(aim, eye)), about(AXES[1], orbit.pitch));
  const [forward, left, up] = AXES.map((axis) => {
    return rotate(compose(turn, compose(about(AXES[2], orbit.yaw), facing)), axis);
  });
  const reach = distance(aim, eye) * orbit.zoom;
  const shift = scale(add(scale(left, orbit.pan[0]), scale(up, orbit.pan[1])), reach);
  const focus = add(add(origin, rotate(turn, aim)), shift);
  const focal = Math.min(height, width / LEAST_ASPECT) / 2 / Math.tan(fov / 2);
  // A port's camera is bolted on: it can look round and zoom, but not move.
  const lens = port
    ? { position: origin, focal: focal / orbit.zoom, near }
    : { position: sub(focus, scale(forward, reach)), focal, near: near * Math.min(1, orbit.zoom) };
  return { ...lens, axes: [scale(left, -1), up, forward], width, height, port, inside: port && ship.name };
}

export const toView = (camera, vector) => camera.axes.map((axis) => dot(axis, vector));

// Where a direction from the camera lies in the picture (pixels), or null if it is behind.
export function project(camera, direction) {
  const [x, y, depth] = toView(camera, direction);
  if (!(depth > 1e-6 * norm(direction))) return null;
  return {
    x: camera.width / 2 + (camera.focal * x) / depth,
    y: camera.height / 2 - (camera.focal * y) / depth,
    depth,
  };
}

export function dragToOrbit(element, redraw) {
  const pointers = new Map();
  const spread = () => distance(...[...pointers.values()].slice(0, 2));
  const zoom = (factor) => (orbit.zoom = clamp(orbit.zoom * factor, 0.05, 1000));
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
  };
  element.onlostpointercapture = (event) => pointers.delete(event.pointerId);
  element.onpointermove = (event) => {
    if (!pointers.has(event.pointerId)) return;
    const place = [event.clientX, event.clientY];
    const [x, y] = scale(sub(place, pointers.get(event.pointerId)), 1 / element.clientHeight);
    const before = pointers.size > 1 && spread();
    pointers.set(event.pointerId, place);
    if (before) zoom(before / (spread() || before));
    else if (event.buttons & 2) orbit.pan = add(orbit.pan, [x, y]);
    else [orbit.yaw, orbit.pitch] = [orbit.yaw - 2.5 * x, clamp(orbit.pitch + 2.5 * y, -1.9, 1.9)];
    redraw();
  };
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      zoom(Math.exp(clamp(event.deltaY, -100, 100) / 600));
      redraw();
    },
    { passive: false },
  );
  element.ondblclick = () => (resetOrbit(), redraw());
  element.oncontextmenu = (event) => event.preventDefault();
}

function rigFor(view, ship, snapshot) {
  if (!ship)
    return { origin: ZERO, turn: IDENTITY, eye: [-10, 0, 0], aim: ZERO, near: 0.1, fov: radians(46) };
  const port = portOf(ship, ship.docking?.port) ?? ship.look.ports[0];
  if (view === "port" && port) {
    const [origin, turn] = [toWorld(ship, port.position), compose(ship.orientation, port.orientation)];
    return {
      origin,
      turn,
      eye: ZERO,
      aim: [port.diameter, 0, 0],
      near: 0.05 * port.diameter,
      fov: radians(55),
      port,
    };
  }
  const target = view === "tracking" && targetOf(ship, snapshot);
  if (target) return trackingRig(ship, target);
  if (view === "free" || view === "tracking") return behind(ship, IDENTITY, [-1.4, -2.2, 1], ZERO);
  return behind(ship, ship.orientation, [-3.3, 0, 1.45], [0.9, 0, 0.15]);
}

function targetOf(ship, snapshot) {
  const range = (other) => distance(other.position, ship.position);
  const others = snapshot.figures.filter((other) => other !== ship);
  return find(snapshot, ship.docking?.target) ?? others.sort((a, b) => range(a) - range(b))[0];
}

function trackingRig(ship, target) {
  const point = portOf(target, ship.docking?.target_port)?.position ?? target.center_of_mass;
  const way = sub(toWorld(target, point), ship.position);
  const near = 1 / (1 + (norm(way) / (5 * ship.look.radius)) ** 2);
  const mated = ship.docking ? 1 / (1 + (rangeOf(ship.docking) / (0.25 * ship.look.radius)) ** 2) : 0;
  const [swing, reach] = [radians(23 + 40 * near + 22 * mated), 3.3 - 0.7 * near - 0.7 * mated];
  const eye = [-reach * Math.cos(swing), -reach * Math.sin(swing), 1.05 - 0.15 * near - 0.25 * mated];
  return behind(ship, levelTurn(way), eye, [1.25 - 0.65 * near - 0.2 * mated, 0, 0.3 - 0.25 * near]);
}

function behind(ship, turn, eye, aim) {
  const { radius } = ship.look;
  const lens = { near: 0.05 * radius, fov: radians(46) };
  return { origin: ship.position, turn, eye: scale(eye, radius), aim: scale(aim, radius), ...lens };
}
