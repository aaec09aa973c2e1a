// A ship's approach to a port along its own axes, which are those of the keys, and the key that helps.

import { find, portOf, toWorld } from "sim3d/flight";
import {
  AXES,
  add,
  clamp,
  compose,
  conjugate,
  cross,
  degrees,
  dot,
  norm,
  rotate,
  rotationVector,
  scale,
  sub,
  unrotate,
} from "sim3d/math";

const FACING = [0, 0, 1, 0]; // a port's orientation in the frame of the port that it is mated with
const FINE_STEPS = [0.01, 0.01, 0.01, 0.1, 0.1, 0.1]; // of rate hold, in m/s and deg/s
const FINE_STEPS_IN_A_STEP = 5;
const ADVICE = {
  slideGain: 0.08, // m/s for each meter to go
  topSlide: 0.5,
  turnGain: 0.15, // deg/s for each degree to go
  topTurn: 2,
  closingGain: 0.03,
  corridorSlope: 0.1, // meters to the side, for each meter out, inside which the ship may close
  waitingDiameters: 5, // how far out it waits until then
};

// `toGo` and `rates` are along the ship's x, y and z (m, m/s), and then about them (deg, deg/s). The rates are
// those of its port as the target sees them. Null if it has no target, or the recording lacks its ports.
export function approachOf(ship, snapshot) {
  const target = find(snapshot, ship?.docking?.target);
  const [own, other] = target
    ? [matingOf(ship, ship.docking.port), matingOf(target, ship.docking.target_port)]
    : [];
  if (!own || !other) return null;
  const inBody = (vector) => unrotate(ship.orientation, vector);
  const velocity = sub(velocityAt(ship, own.point), velocityAt(target, own.point));
  const turn = rotationVector(compose(compose(other.turn, FACING), conjugate(own.turn)));
  const spin = sub(ship.angular_velocity, target.angular_velocity);
  return {
    toGo: [...inBody(sub(other.point, own.point)), ...inBody(turn).map(degrees)],
    rates: [...inBody(velocity), ...inBody(spin).map(degrees)],
    inward: inBody(rotate(other.turn, scale(AXES[0], -1))),
    velocity,
    target: other,
  };
}

// For each axis: the sign of the key that helps, and whether it should be a fine press; or null if none does.
export function adviceFor(approach, docking, rates) {
  const wanted = [...wantedVelocity(approach, docking), ...approach.toGo.slice(3).map(wantedTurnRate)];
  return wanted.map((rate, axis) => {
    const steps = (rate - rates[axis]) / FINE_STEPS[axis];
    if (!(Math.abs(steps) > 0.75)) return null;
    return { positive: steps > 0, fine: Math.abs(steps) < FINE_STEPS_IN_A_STEP };
  });
}

function wantedTurnRate(toGo) {
  return clamp(ADVICE.turnGain * toGo, -ADVICE.topTurn, ADVICE.topTurn);
}

// From behind the target's port the straight way leads through its hull, so there is no advice.
function wantedVelocity({ toGo, inward, target }, { conditions, bounds }) {
  const offset = toGo.slice(0, 3);
  const range = dot(offset, inward);
  if (range < 0) return [NaN, NaN, NaN];
  const aside = sub(offset, scale(inward, range));
  const [leastClosing, mostClosing, , mostOffset, mostTilt] = bounds;
  const waitAt = ADVICE.waitingDiameters * target.diameter;
  const linedUp =
    norm(aside) < mostOffset + ADVICE.corridorSlope * range && norm(toGo.slice(3)) < mostTilt + range;
  const beyond = ADVICE.closingGain * (conditions.distance - waitAt);
  const closing = linedUp ? (leastClosing + mostClosing) / 2 + Math.max(0, beyond) : beyond;
  // The last centimeters are taken out faster, or they would never be worth a step of rate.
  const gain = ADVICE.slideGain * (1 + 2 / (1 + 5 * norm(aside)));
  const slide = scale(aside, Math.min(gain, ADVICE.topSlide / (norm(aside) || 1)));
  return add(slide, scale(inward, Math.min(closing, ADVICE.topSlide * Math.max(1, target.diameter))));
}

function matingOf(figure, name) {
  const port = portOf(figure, name);
  if (port?.mating == null) return null;
  const point = toWorld(figure, add(port.position, rotate(port.orientation, [port.mating, 0, 0])));
  return { point, turn: compose(figure.orientation, port.orientation), diameter: port.diameter };
}

function velocityAt(figure, point) {
  return add(figure.velocity, cross(figure.angular_velocity, sub(point, figure.position)));
}
