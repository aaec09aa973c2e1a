// A ship's approach rules and its drift, as lines in the world frame. They are as in sim3d/render/zones.py.

import constants from "sim3d/constants";
import { SLACK, find, flight, toWorld } from "sim3d/flight";
import { ZERO, add, levelTurn, radians, rotate, scale } from "sim3d/math";

const { KEEP_OUT, CORRIDOR, DRIFT } = constants.marks;
const CIRCLE = Array.from({ length: 49 }, (_, i) => [
  0,
  Math.cos((i * Math.PI) / 24),
  Math.sin((i * Math.PI) / 24),
]);

// The latest path on which the ship would drift, from its target's center. sim3d finds one every few steps.
export function driftOf(ship, time) {
  if (!ship.zones || (ship.docking && ship.docking.stage !== "free")) return null;
  return flight.drifts.findLast((drift) => drift.ship === ship.name && drift.time <= time + SLACK);
}

// Each has an `id`, a `color` and `lines` of points.
export function zoneLines(ship, snapshot) {
  const target = find(snapshot, ship.zones?.target);
  if (!target) return [];
  const drift = driftOf(ship, snapshot.time);
  return [
    { id: "sphere", color: KEEP_OUT, lines: sphere(ship.zones, target) },
    { id: "corridor", color: CORRIDOR, lines: corridor(ship.zones, target) },
    {
      id: "drift",
      color: DRIFT,
      lines: drift ? [drift.points.map((point) => add(point, target.position))] : [],
    },
  ];
}

function sphere({ keep_out: radius }, target) {
  const circle = (axis) =>
    CIRCLE.map((point) => point.map((_, i) => target.position[i] + radius * point[(i + axis) % 3]));
  return radius ? [0, 1, 2].map(circle) : [];
}

function corridor({ corridor_deg, corridor_length, apex, axis, holds }, target) {
  if (!corridor_length) return [];
  const [angle, turn] = [radians(corridor_deg), levelTurn(axis)];
  const rim = CIRCLE.map((point) =>
    rotate(turn, add(scale(point, Math.sin(angle)), [Math.cos(angle), 0, 0])),
  );
  const rings = [corridor_length, ...holds].map((reach) => rim.map((point) => scale(point, reach)));
  const edges = rings[0].filter((_, i) => i % 12 === 6).map((end) => [ZERO, end]);
  return [...rings, ...edges].map((line) => line.map((point) => toWorld(target, add(point, apex))));
}
