// What is drawn over the scene: labels, damage, contact forces, and the sights for docking.

import { approachOf } from "sim3d/approach";
import { project, toView } from "sim3d/cameras";
import constants from "sim3d/constants";
import { h } from "sim3d/dom";
import { find, toWorld } from "sim3d/flight";
import { quantity, rgb } from "sim3d/format";
import { AXES, add, compose, degrees, distance, mix, norm, rotate, scale, sub, unit } from "sim3d/math";
import { nearAndFar } from "sim3d/scene";
import { zoneLines } from "sim3d/zones";

const { CONTACT, DAMAGE_MARK, DEAD, FAR_RADII, TRAIL, WEAK } = constants.marks;
const MOST_LABELS = 8;
const MOST_DOTS = 2000;
const LEAST_SPEED = 0.002; // m/s; slower motion has no direction worth showing

const at = ({ x, y }, angle = 0) => `translate(${x.toFixed(1)} ${y.toFixed(1)}) rotate(${angle.toFixed(1)})`;

export function overlay(snapshot, ship, camera) {
  const see = (point) => project(camera, sub(point, camera.position));
  const [near, far] = nearAndFar(snapshot, camera);
  const shown = near.filter((figure) => figure.name !== camera.inside);
  const dots = far
    .slice(0, MOST_DOTS)
    .map((figure) => see(figure.position))
    .filter(Boolean);
  const dotPath = dots.map(({ x, y }) => `M${x.toFixed(0)} ${y.toFixed(0)}h2`).join("");
  return h(
    "svg",
    { id: "drawn" },
    h("path", { d: dotPath, stroke: rgb(TRAIL), "stroke-width": 2 }),
    h(
      "g",
      {},
      shown.map((figure) => damageMarks(figure, see, camera)),
    ),
    h(
      "g",
      {},
      shown.map((figure) => farLabel(figure, ship, see, shown.length <= MOST_LABELS)),
    ),
    h(
      "g",
      { id: "forces" },
      snapshot.contacts.map((contact) => forceArrow(contact, snapshot, see)),
    ),
    h(
      "g",
      { id: "zones", opacity: 0.6 },
      ship &&
        zoneLines(ship, snapshot).map(({ id, color, lines }) => {
          return h("path", {
            id,
            stroke: rgb(color),
            d: lines.map((line) => pathThrough(line, camera)).join(""),
          });
        }),
    ),
    ship && sights(ship, snapshot, camera, see),
  );
}

// A line through the world, cut where it passes behind the camera.
function pathThrough(points, camera) {
  const ways = points.map((point) => sub(point, camera.position));
  const ahead = ways.map((way) => toView(camera, way)[2] - camera.near);
  const pieces = ways.slice(1).map((end, i) => {
    if (ahead[i] <= 0 && ahead[i + 1] <= 0) return "";
    const crossing = mix(ways[i], end, ahead[i] / (ahead[i] - ahead[i + 1]));
    const [from, to] = [ahead[i] > 0 ? ways[i] : crossing, ahead[i + 1] > 0 ? end : crossing].map((way) =>
      project(camera, way),
    );
    return from && to
      ? `M${from.x.toFixed(1)} ${from.y.toFixed(1)}L${to.x.toFixed(1)} ${to.y.toFixed(1)}`
      : "";
  });
  return pieces.join("");
}

function damageMarks(figure, see, camera) {
  return Object.entries(figure.damage).map(([place, lost]) => {
    const spot = see(toWorld(figure, figure.look.nozzles[place].position));
    const [r, color] = [
      (camera.focal * DAMAGE_MARK * figure.look.radius) / spot?.depth,
      rgb(lost < 1 ? WEAK : DEAD),
    ];
    return r > 1 && h("circle", { transform: at(spot), r: r.toFixed(1), stroke: color });
  });
}

function farLabel(figure, ship, see, named) {
  const [spot, range] = [see(figure.position), distance(figure.position, ship.position)];
  if (!spot || range < FAR_RADII * figure.look.radius) return null;
  const text = named && h("text", { x: 8, y: -8 }, `${figure.name} ${quantity(range, "m")}`);
  return h("g", { transform: at(spot), class: "small" }, h("circle", { r: 1.5, fill: "currentColor" }), text);
}

function forceArrow({ ships, point, force }, snapshot, see) {
  const radius = Math.min(...ships.map((name) => find(snapshot, name)?.look.radius ?? Infinity));
  const [start, end] = [see(point), see(add(point, scale(unit(force), 0.5 * radius)))];
  if (!start) return null;
  return h(
    "g",
    { transform: at(start), color: rgb(CONTACT), stroke: "currentColor" },
    end && h("line", { x2: end.x - start.x, y2: end.y - start.y, "stroke-width": 3 }),
    h("circle", { r: 4 }),
    h("text", { x: 10, y: -10 }, quantity(norm(force), "N")),
  );
}

function sights(ship, snapshot, camera, see) {
  const approach = ship.docking?.stage === "free" && approachOf(ship, snapshot);
  const cross = approach && targetCross(approach.target, camera, see);
  if (!camera.port) return cross;
  const turn = compose(ship.orientation, camera.port.orientation);
  const axis = project(camera, rotate(turn, AXES[0]));
  const roll = degrees(Math.atan2(...toView(camera, rotate(turn, AXES[2])).slice(0, 2)));
  const reticle = "M-70 0h55M70 0h-55M0 70v-55M0 -70v55M-36 0a36 36 0 1 0 72 0a36 36 0 1 0 -72 0";
  return [
    axis && h("path", { id: "reticle", transform: at(axis, roll), d: reticle }),
    cross,
    approach && velocityMarker(approach.velocity, camera),
  ];
}

// A cross on the target's mating point, with a tick on its +z, and a ring one diameter out along its axis.
// The ring is centered on the cross only when seen from that axis.
function targetCross({ point, turn, diameter }, camera, see) {
  const spot = see(point);
  if (!spot || Math.abs(spot.x / camera.width - 0.5) > 0.5 || Math.abs(spot.y / camera.height - 0.5) > 0.5) {
    return edgePointer(toView(camera, sub(point, camera.position)), camera);
  }
  const roll = degrees(Math.atan2(...toView(camera, rotate(turn, AXES[2])).slice(0, 2)));
  const standoff = camera.port && see(add(point, rotate(turn, [Math.min(diameter, spot.depth / 2), 0, 0])));
  const arm = camera.port ? 26 : 9;
  return h(
    "g",
    { id: "cross" },
    h("path", { transform: at(spot, roll), d: `M${-arm} 0H${arm}M0 ${arm}V${-arm}m-4 5l4 -5l4 5` }),
    standoff && h("circle", { transform: at(standoff), r: 8 }),
  );
}

function edgePointer([x, y], { width, height }) {
  const angle = Math.atan2(x, y);
  const spot = {
    x: width / 2 + (width / 2 - 16) * Math.sin(angle),
    y: height / 2 - (height / 2 - 16) * Math.cos(angle),
  };
  return h("path", { id: "pointer", transform: at(spot, degrees(angle)), d: "M-9 6L0 -8L9 6" });
}

// Where the port is going, as the target sees it. A crossed marker is where it is coming from.
function velocityMarker(velocity, camera) {
  if (norm(velocity) < LEAST_SPEED) return null;
  const ahead = project(camera, velocity);
  const spot = ahead ?? project(camera, scale(velocity, -1));
  const shape = ahead ? "M-16 0h10M16 0h-10M0 -13v7" : "M-9 -9L9 9M-9 9L9 -9";
  return (
    spot && h("g", { id: "velocity", transform: at(spot) }, h("circle", { r: 6 }), h("path", { d: shape }))
  );
}
