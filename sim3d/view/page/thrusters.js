// The condition of a ship's thrusters, and its picture.

import constants from "sim3d/constants";
import { h } from "sim3d/dom";
import { percent, spaced } from "sim3d/format";
import { decoded } from "sim3d/link";
import { add, cross, dot, scale, sub, unit } from "sim3d/math";

const [WIDTH, HEIGHT, MARGIN] = [254, 190, 18];
// From above, off the starboard bow, so that nozzles along each of the three axes point different ways.
const TOWARD_EYE = unit([0.45, -0.72, 0.53]);
const RIGHT = unit(cross([0, 0, 1], TOWARD_EYE));
const DOWN = cross(RIGHT, TOWARD_EYE);

const pictures = new WeakMap();

// `health` and `mode` are null where the recording lacks them, or there is no auxiliary.
export function statusOf(ship, place) {
  const [{ equipment }, nozzle, lost] = [ship, ship.look.nozzles[place], ship.damage[place] ?? 0];
  const fault = equipment?.faults[place];
  const aided = equipment && nozzle.auxiliary;
  return {
    name: nozzle.name,
    state: fault ? spaced(fault) : lost >= 1 ? "out" : lost > 0 ? "weak" : "sound",
    stuck: Boolean(fault),
    usable: 1 - lost,
    style: lost >= 1 ? "bad" : lost > 0 ? "warn" : "good",
    health: equipment ? (equipment.health[place] ?? 1) : null,
    mode: aided ? constants.auxiliaryModes[equipment.auxiliary_modes[place] ?? 0] : null,
    auxiliaryHealth: aided ? (equipment.auxiliary_health[place] ?? 1) : null,
  };
}

export function described({ state, stuck, health, mode, auxiliaryHealth }) {
  const auxiliary =
    mode && `auxiliary ${mode}${auxiliaryHealth < 1 ? ` at ${percent(auxiliaryHealth)}` : ""}`;
  return [state, health != null && !(stuck && health === 1) && `health ${percent(health)}`, auxiliary]
    .filter(Boolean)
    .join(", ");
}

// Such as "1 stuck on, 2 weak".
export function tally(words) {
  return [...new Set(words)]
    .map((word) => `${words.filter((other) => other === word).length} ${word}`)
    .join(", ");
}

export const troubleOf = (ship) =>
  tally(Object.keys(ship.damage).map((place) => statusOf(ship, place).state));

// Each nozzle is a dot, on a stalk along its exhaust.
export function thrusterPicture(ship, chosen, choose) {
  const { look } = ship;
  if (!pictures.has(look)) pictures.set(look, hullPicture(look));
  const { address, flat } = pictures.get(look);
  const [radius, stalk] = look.nozzles.length > 60 ? [2, 8] : [3.2, 13];
  const nozzles = look.nozzles.map((nozzle, place) => {
    const status = statusOf(ship, place);
    const [x1, y1] = flat(nozzle.position);
    const [cx, cy] = sub([x1, y1], scale([dot(nozzle.direction, RIGHT), dot(nozzle.direction, DOWN)], stalk));
    const size = radius * (status.state === "sound" ? 1 : 1.4);
    const style = [status.style, ship.thrusts[place] && "firing", chosen.includes(place) && "chosen"];
    return h(
      "g",
      { class: style.filter(Boolean).join(" "), onclick: () => choose(place) },
      h("title", {}, `${status.name}: ${described(status)}`),
      h("line", { x1, y1, x2: cx, y2: cy }),
      h("rect", {
        class: "dot",
        x: cx - size,
        y: cy - size,
        width: 2 * size,
        height: 2 * size,
        rx: status.stuck ? 0 : size,
      }),
      status.mode &&
        status.mode !== "off" &&
        h("circle", { class: `ring ${status.mode}`, cx, cy, r: radius + 2.2 }),
    );
  });
  const hull = h("image", { href: address, width: WIDTH, height: HEIGHT });
  return h("svg", { id: "nozzles", viewBox: `0 0 ${WIDTH} ${HEIGHT}` }, hull, nozzles);
}

function hullPicture(look) {
  const triangles = look.surfaces.flatMap((surface) => {
    const vertices = new Float32Array(decoded(surface.vertices).buffer);
    const corners = Array.from(new Uint32Array(decoded(surface.faces).buffer), (i) => {
      return [vertices[3 * i], vertices[3 * i + 1], vertices[3 * i + 2]];
    });
    return Array.from({ length: corners.length / 3 }, (_, face) => corners.slice(3 * face, 3 * face + 3));
  });
  const flat = fitted([...triangles.flat(), ...look.nozzles.map((nozzle) => nozzle.position)]);
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * WIDTH, height: 2 * HEIGHT });
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(2, 2);
  const byDepth = triangles.map(([a, b, c]) => ({ a, b, c, depth: dot(add(add(a, b), c), TOWARD_EYE) }));
  for (const { a, b, c } of byDepth.sort((first, second) => first.depth - second.depth)) {
    const facing = Math.abs(dot(unit(cross(sub(b, a), sub(c, a))), TOWARD_EYE));
    pen.fillStyle = `hsl(214 28% ${(14 + 20 * facing).toFixed(0)}%)`;
    pen.beginPath();
    for (const corner of [a, b, c]) pen.lineTo(...flat(corner));
    pen.fill();
  }
  return { address: canvas.toDataURL(), flat };
}

// The function that puts a body-frame point in the picture, such that all of these fit.
function fitted(points) {
  const [across, down] = [RIGHT, DOWN].map((axis) => {
    const places = points.map((point) => dot(point, axis));
    const [low, high] = [Math.min, Math.max].map((pick) => places.reduce((a, b) => pick(a, b)));
    return { middle: (low + high) / 2, size: high - low || 1 };
  });
  const factor = Math.min((WIDTH - 2 * MARGIN) / across.size, (HEIGHT - 2 * MARGIN) / down.size);
  return (point) => [
    WIDTH / 2 + factor * (dot(point, RIGHT) - across.middle),
    HEIGHT / 2 + factor * (dot(point, DOWN) - down.middle),
  ];
}
