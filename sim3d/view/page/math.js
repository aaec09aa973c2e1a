// Vectors are arrays of three numbers. Quaternions are (x, y, z, w).

export const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
export const ZERO = [0, 0, 0];
export const IDENTITY = [0, 0, 0, 1];

export const add = (a, b) => a.map((value, i) => value + b[i]);
export const sub = (a, b) => a.map((value, i) => value - b[i]);
export const scale = (a, factor) => a.map((value) => value * factor);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const norm = (a) => Math.hypot(...a);
export const unit = (a) => scale(a, 1 / (norm(a) || 1));
export const distance = (a, b) => norm(sub(a, b));
export const mix = (a, b, share) => a.map((value, i) => value + share * (b[i] - value));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const radians = (angle) => (angle * Math.PI) / 180;
export const degrees = (angle) => (angle * 180) / Math.PI;
export const conjugate = ([x, y, z, w]) => [-x, -y, -z, w];
export const about = (axis, angle) => [...scale(axis, Math.sin(angle / 2)), Math.cos(angle / 2)];
export const mixTurns = (a, b, share) => unit(mix(scale(a, dot(a, b) < 0 ? -1 : 1), b, share));

export function cross([ax, ay, az], [bx, by, bz]) {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

export function rotate(turn, vector) {
  const twice = scale(cross(turn, vector), 2);
  return add(add(vector, scale(twice, turn[3])), cross(turn, twice));
}

export const unrotate = (turn, vector) => rotate(conjugate(turn), vector);

export function compose(a, b) {
  const [u, v] = [a.slice(0, 3), b.slice(0, 3)];
  return [...add(add(scale(v, a[3]), scale(u, b[3])), cross(u, v)), a[3] * b[3] - dot(u, v)];
}

// The axis times the angle (rad), the short way round.
export function rotationVector(turn) {
  const [x, y, z, w] = scale(turn, turn[3] < 0 ? -1 : 1);
  return scale(unit([x, y, z]), 2 * Math.atan2(Math.hypot(x, y, z), w));
}

// The turn that puts +x along `forward`, with +y level.
export function levelTurn([x, y, z]) {
  return compose(about(AXES[2], Math.atan2(y, x)), about(AXES[1], -Math.atan2(z, Math.hypot(x, y))));
}

// The place of the first item that is not before `time`, or the list's length.
export function placeOf(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}
