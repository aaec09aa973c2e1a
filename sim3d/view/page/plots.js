// Plots of one ship's whole flight, from the flight's own steps.

import constants from "sim3d/constants";
import { h } from "sim3d/dom";
import { find, flight, rangeOf, totalThrust } from "sim3d/flight";
import { capitalized, fixed, quantity } from "sim3d/format";
import { degrees, norm } from "sim3d/math";
import { isFollowing, isPlaying, seek } from "sim3d/playhead";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [254, 92, 38, 5, 78];
const REFRESH_MS = 500;

const condition = (name) => ({
  label: constants.readings[name][0],
  read: (ship) => ship.docking?.conditions[name],
});
const LOADS = Object.keys(constants.loadUnits).map((name, place) => ({
  label: capitalized(name),
  read: (ship) => ship.docking?.loads?.[place],
  limit: (ship) => ship.docking.load_limits?.[place],
}));
const PLOTS = [
  [
    "m",
    { label: "Range", read: (ship) => ship.docking && rangeOf(ship.docking) },
    condition("lateral_offset"),
  ],
  ["m/s", condition("closing_speed"), condition("lateral_speed")],
  ["°", condition("pitch_yaw_deg"), condition("roll_deg")],
  ["N", ...LOADS.slice(0, 3)],
  ["N m", ...LOADS.slice(3)],
  ["m/s", { label: "Speed", read: (ship) => norm(ship.velocity) }],
  ["°/s", { label: "Spin", read: (ship) => degrees(norm(ship.angular_velocity)) }],
  ["N", { label: "Thrust", read: totalThrust }],
  ["N s", { label: "Impulse used", read: (ship) => ship.impulse }],
];

let traced = {};

export function plots(ship, step) {
  const { edition, steps } = flight;
  const growing = isFollowing() && isPlaying() && performance.now() < traced.at + REFRESH_MS;
  if (
    traced.name !== ship.name ||
    traced.edition !== edition ||
    (traced.count !== steps.length && !growing)
  ) {
    const samples = steps.map((one) => [one.time, find(one, ship.name)]);
    const traces = PLOTS.map(([, ...series]) => trace(series, samples));
    traced = { name: ship.name, edition, count: steps.length, at: performance.now(), traces };
  }
  return PLOTS.map(([unit, ...series], place) => {
    return traced.traces[place] && plot(place, unit, series, traced.traces[place], ship, step.time);
  });
}

function plot(place, unit, series, { start, end, drawing }, ship, time) {
  const legend = series.map(({ label, read }, i) => {
    const value = read(ship);
    const text =
      value == null ? "" : unit.includes("°") ? `${fixed(value, 2)} ${unit}` : quantity(value, unit);
    return h("span", { class: `series${i}` }, `${label} ${text}`);
  });
  const x = LEFT + ((WIDTH - LEFT) * (time - start)) / (end - start);
  const onclick = ({ clientX, currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    const share = (((clientX - box.left) / box.width) * WIDTH - LEFT) / (WIDTH - LEFT);
    seek(start + share * (end - start));
  };
  return h(
    "section",
    { id: `plot${place}`, class: "plot" },
    h("div", { class: "legend" }, legend),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, onclick },
      drawing,
      start <= time && time <= end && h("line", { class: "cursor", x1: x, x2: x, y1: TOP, y2: BOTTOM }),
    ),
  );
}

// The axes and curves, over the time for which there are values; null if there are none.
function trace(series, samples) {
  const valueOf = (read, ship) => (ship && read(ship)) ?? NaN;
  const known = samples.filter(([, ship]) => !Number.isNaN(valueOf(series[0].read, ship)));
  if (known.length < 2) return null;
  const [start, end] = [known[0][0], known.at(-1)[0]];
  const curves = series.map(({ read }) => samples.map(([time, ship]) => [time, valueOf(read, ship)]));
  const limits = series.map(({ limit }) => limit?.(known[0][1]));
  let [low, high] = [0, Math.max(1e-3, ...limits.filter(Boolean))];
  for (const [, value] of curves.flat())
    [low, high] = [value < low ? value : low, value > high ? value : high];
  [low, high] = [-roundedUp(-low < 0.02 * high ? 0 : -low), roundedUp(high)];
  const x = (time) => LEFT + ((WIDTH - LEFT) * (time - start)) / (end - start);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  const level = (value, style) =>
    h("line", { class: style, x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) });
  const label = (text, across, down, anchor) =>
    h("text", { x: across, y: down, "text-anchor": anchor }, text);
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });
  const drawing = [
    [low, high].map((value) => [
      level(value),
      label(
        compact
          .format(value || 0)
          .replace("B", "G")
          .replace("K", "k"),
        LEFT - 4,
        y(value) + 3,
        "end",
      ),
    ]),
    level(0),
    label(`${fixed(start, 1)} s`, LEFT, HEIGHT - 2, "start"),
    label(`${fixed(end, 1)} s`, WIDTH, HEIGHT - 2, "end"),
    limits.map((limit, i) => limit && level(limit, `limit series${i}`)),
    curves.map((curve, i) => h("path", { class: `series${i}`, d: pathOf(curve, x, y) })),
  ];
  return { start, end, drawing };
}

// To 1, 1.5, 2, 3, 4, 5, 6 or 8 times a power of ten.
function roundedUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return value > 0
    ? power * [1, 1.5, 2, 3, 4, 5, 6, 8, 10].find((step) => step * power >= value * (1 - 1e-9))
    : 0;
}

// Of the points in each half unit across, the highest and the lowest are kept, so that no peak is lost.
function pathOf(curve, x, y) {
  const parts = [];
  let [column, pen] = [[], "M"];
  const flush = () => {
    const values = column.map(([, value]) => value);
    const extremes = [Math.min, Math.max].map((pick) => values.indexOf(pick(...values)));
    for (const [time, value] of column.filter((_, i) => extremes.includes(i))) {
      parts.push(`${pen}${x(time).toFixed(1)} ${y(value).toFixed(1)}`);
      pen = "L";
    }
    column = [];
  };
  for (const point of curve) {
    if (Number.isNaN(point[1]) || x(point[0]) - x(column[0]?.[0]) > 0.5) flush();
    if (Number.isNaN(point[1])) pen = "M";
    else column.push(point);
  }
  flush();
  return parts.join("");
}
