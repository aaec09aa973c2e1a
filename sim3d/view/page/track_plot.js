// In orbit: a ship's track about its target in the orbit's plane, with forward to the right and up away
// from the planet.

import constants from "sim3d/constants";
import { h } from "sim3d/dom";
import { find, flight } from "sim3d/flight";
import { quantity, rgb, seconds } from "sim3d/format";
import { sub } from "sim3d/math";
import { driftOf } from "sim3d/zones";

const [WIDTH, HEIGHT, MARGIN] = [254, 150, 14];
const MOST_POINTS = 500;
const { KEEP_OUT, DRIFT } = constants.marks;

export function trackPlot(ship, step) {
  const target = ship.zones?.target ?? ship.docking?.target;
  const placeAt = (snapshot) => {
    const [own, other] = [find(snapshot, ship.name), find(snapshot, target)];
    return own && other && sub(own.position, other.position);
  };
  const now = step.sky && placeAt(step);
  if (!now) return null;
  const stride = Math.ceil(flight.steps.length / MOST_POINTS);
  const track = [...flight.steps.filter((_, i) => i % stride === 0), flight.now].map(placeAt).filter(Boolean);
  const radius = ship.zones?.keep_out ?? 0;
  const framed = [...track, [radius, 0, radius], [-radius, 0, -radius]];
  const [x, y] = [scaleOf(framed, 0, MARGIN, WIDTH - MARGIN), scaleOf(framed, 2, HEIGHT - MARGIN, MARGIN)];
  const path = (points) =>
    `M${points.map((point) => `${x(point[0]).toFixed(1)} ${y(point[2]).toFixed(1)}`).join("L")}`;
  const drift = driftOf(ship, step.time);
  return h(
    "section",
    { id: "orbit-plane", class: "plot" },
    h(
      "div",
      { class: "legend" },
      h(
        "span",
        { class: "series0" },
        `${side(now[0], "ahead of", "behind")} ${target}, ${side(now[2], "above", "below")}`,
      ),
      drift &&
        h("span", { style: `color: ${rgb(DRIFT)}` }, `Drift from ${seconds(drift.time, flight.state.dt)}`),
    ),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
      h("line", { x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
      h("line", { x1: x(0), x2: x(0), y1: 0, y2: HEIGHT }),
      h("ellipse", {
        cx: x(0),
        cy: y(0),
        rx: x(radius) - x(0),
        ry: y(0) - y(radius),
        fill: "none",
        stroke: rgb(KEEP_OUT),
      }),
      h("path", { class: "series0", d: path(track) }),
      drift && h("path", { class: "limit", color: rgb(DRIFT), d: path(drift.points) }),
      h("circle", { cx: x(now[0]), cy: y(now[2]), r: 3, fill: "currentColor" }),
      h("text", { x: WIDTH, y: HEIGHT - 2, "text-anchor": "end" }, "forward →"),
      h("text", { x: 0, y: HEIGHT - 2 }, "↓ planet"),
    ),
  );
}

const side = (offset, plus, minus) => `${quantity(Math.abs(offset), "m")} ${offset < 0 ? minus : plus}`;

// The function that spreads one coordinate of these points from `first` to `last`.
function scaleOf(points, axis, first, last) {
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...points.map((point) => point[axis])));
  return (value) => first + ((last - first) * (value - low)) / (high - low || 1);
}
