// What glows, as rows of spots for gl.js: stars, plumes and trails. Places are measured from the camera.

import constants from "sim3d/constants";
import { find, flight, toWorld } from "sim3d/flight";
import { decoded } from "sim3d/link";
import { distance, mix, placeOf, rotate, scale, sub } from "sim3d/math";

const { JET, MAIN_JET, TRAIL, PLUME_WIDTH } = constants.marks;
const PUFFS = Array.from({ length: 22 }, (_, i) => (0.02 + (0.98 * i) / 21) ** 1.5);
const STAR_DISTANCE = 1e9;
const TRAIL_DOTS = 2000;
const TRAIL_STEPS = 600;

export function starSpots() {
  const directions = new Float32Array(decoded(constants.sky.stars).buffer);
  const colors = decoded(constants.sky.starColors);
  return Array.from({ length: colors.length / 3 }, (_, star) => {
    const [direction, color] = [directions, colors].map((values) => [
      ...values.subarray(3 * star, 3 * star + 3),
    ]);
    return [...scale(direction, STAR_DISTANCE), 0, ...color.map((level) => 3 * (level / 255) ** 2)];
  });
}

// A plume's area is in proportion to its thrust.
export function plumeSpots(figure, eye) {
  return Object.entries(figure.thrusts).flatMap(([place, thrust]) => {
    const nozzle = figure.look.nozzles[place];
    const length = figure.look.plumes[place] * Math.sqrt(thrust / nozzle.max_thrust);
    const mouth = sub(toWorld(figure, nozzle.position), eye);
    const tip = sub(mouth, scale(rotate(figure.orientation, nozzle.direction), length));
    const color = (nozzle.main ? MAIN_JET : JET).map((level) => 1.1 * (level / 255) ** 1.6);
    return PUFFS.map((along) => {
      const radius = PLUME_WIDTH * length * (0.2 + 0.8 * along);
      return [...mix(mouth, tip, along), radius, ...scale(color, (1.02 - along) ** 1.7)];
    });
  });
}

// The way that the ship came, as dots about a pixel apart, which fade toward its start.
export function trailSpots(figure, time, { position: eye, focal, near }) {
  const spacingAt = (point) => (1.2 * Math.max(distance(point, eye), 10 * near)) / focal;
  const end = placeOf(flight.steps, time);
  const stride = 2 ** Math.ceil(Math.log2(Math.max(1, end / TRAIL_STEPS)));
  const rows = [];
  let last = null;
  for (let step = Math.floor((end - 1) / stride) * stride; step >= 0; step -= stride) {
    const earlier = find(flight.steps[step], figure.name)?.position;
    if (!earlier) break;
    last ??= earlier;
    while (distance(last, earlier) > spacingAt(last)) {
      if (rows.length === TRAIL_DOTS) return rows;
      last = mix(last, earlier, spacingAt(last) / distance(last, earlier));
      rows.push([...sub(last, eye), 0, ...scale(TRAIL, (1.2 * (1 - rows.length / TRAIL_DOTS)) / 255)]);
    }
  }
  return rows;
}
