// The instruments for one ship at one step: its state, its approach and the contact conditions.

import { adviceFor, approachOf } from "sim3d/approach";
import constants from "sim3d/constants";
import { card, h, tableRow } from "sim3d/dom";
import { flight, rangeOf, totalThrust } from "sim3d/flight";
import { capitalized, fixed, quantity, signed, spaced } from "sim3d/format";
import { AXIS_KEYS, capOf } from "sim3d/keys";
import { degrees, norm } from "sim3d/math";
import { canFly } from "sim3d/playhead";
import { troubleOf } from "sim3d/thrusters";

// For each body axis, and then about each: the way that is plus, and the way that is minus.
const WAYS = [
  ["Forward", "Back"],
  ["Left", "Right"],
  ["Up", "Down"],
  ["Roll right", "Roll left"],
  ["Nose down", "Nose up"],
  ["Nose left", "Nose right"],
];
const SETTLED = [0.005, 0.005, 0.005, 0.05, 0.05, 0.05]; // m/s and deg/s from the rate that is set
const ROUNDING = 1e-6;

export function instruments(ship, step) {
  if (!ship) return card("ship", "No ships", "");
  return [lineUp(ship, step), ship.docking && dockingCard(ship.docking), shipCard(ship)];
}

function shipCard(ship) {
  const trouble = troubleOf(ship);
  const limit = ship.equipment?.power_limit;
  return card(
    "ship",
    ship.name,
    spaced(ship.stage) || "no pilot",
    ship.failure && h("p", { class: "bad" }, ship.failure),
    h(
      "table",
      {},
      tableRow("Speed", quantity(norm(ship.velocity), "m/s")),
      tableRow("Spin", `${fixed(degrees(norm(ship.angular_velocity)), 2)} °/s`),
      tableRow("Thrust", quantity(totalThrust(ship), "N")),
      tableRow(
        "Power",
        quantity(ship.power_draw, "W") + (limit == null ? "" : ` of ${quantity(limit, "W")}`),
      ),
      ship.impulse != null && tableRow("Impulse used", quantity(ship.impulse, "N s")),
      ship.propellant != null && tableRow("Propellant", `${ship.propellant.toPrecision(4)} kg`),
      trouble && tableRow("Thrusters", trouble, "bad"),
    ),
  );
}

function dockingCard(docking) {
  const limitCell = (text) => h("td", { class: "dim small" }, text);
  const conditions = Object.entries(constants.readings).map(([name, [label, unit, digits]]) => {
    const value = docking.conditions[name];
    const most = docking.bounds[constants.fields.Conditions.indexOf(name)];
    const least = name === "closing_speed" ? docking.bounds[0] : -most;
    // The limits are for the moment of first contact, and say nothing after it.
    const inside = least - ROUNDING <= value && value <= most + ROUNDING;
    const style = docking.stage !== "free" ? null : inside ? "good" : "warn";
    const limit = name === "closing_speed" ? `${least}–${most}` : `${most}`;
    return tableRow(
      label,
      `${fixed(value, Math.abs(value) < 10 ? digits : 1)} ${unit}`,
      style,
      limitCell(limit),
    );
  });
  const loads =
    docking.loads &&
    Object.entries(constants.loadUnits).map(([name, unit], place) => {
      const [load, most] = [docking.loads[place], docking.load_limits?.[place]];
      const style = most == null ? null : load <= most ? "good" : "warn";
      return tableRow(
        capitalized(name),
        quantity(load, unit),
        style,
        limitCell(most && quantity(most, unit)),
      );
    });
  return card(
    "docking",
    `To ${docking.target}.${docking.target_port}`,
    docking.stage,
    h(
      "table",
      {},
      h(
        "tr",
        {},
        ["", "now", "limit"].map((text) => h("th", { class: "small" }, text)),
      ),
      tableRow("Range", quantity(rangeOf(docking), "m"), null, limitCell("")),
      conditions,
      loads,
    ),
  );
}

// Each row names the way that the ship has to go. Its rate is plus when the ship is going that way.
function lineUp(ship, step) {
  const approach = ship.docking?.stage === "free" && approachOf(ship, step);
  const cockpit = canFly() && flight.state.cockpit;
  const held = cockpit.heldRates?.map((rate, axis) => (axis < 3 ? rate : degrees(rate)));
  if (!approach) return held && heldCard(held);
  const rates = held ?? approach.rates;
  const advice = cockpit && adviceFor(approach, ship.docking, rates);
  const rows = approach.toGo.map((toGo, axis) => {
    const lagging = Math.abs(rates[axis] - approach.rates[axis]) > SETTLED[axis];
    const size = axis < 3 ? quantity(Math.abs(toGo), "m") : `${fixed(Math.abs(toGo), 1)}°`;
    const rate = h("td", { class: lagging && "warn" }, rateText(toGo < 0 ? -rates[axis] : rates[axis], axis));
    return tableRow(wayOf(toGo, axis), size, null, rate, advice && keyCell(advice[axis], axis));
  });
  const headings = ["", "to go", held ? "set rate" : "rate", ...(advice ? ["press"] : [])];
  const note = (style, text) => h("p", { class: `${style} small` }, text);
  return card(
    "lineup",
    "Line up",
    "along the ship's axes",
    h(
      "table",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { class: "small" }, text)),
      ),
      rows,
    ),
    ship.docking.conditions.distance < 0 && note("warn", "Behind the port: fly round to its front."),
    cockpit && !cockpit.rateHold && note("dim", "To dock by hand, press T and then the lit keys."),
  );
}

function heldCard(rates) {
  const rows = rates.map((rate, axis) => tableRow(wayOf(rate, axis), rateText(Math.abs(rate), axis)));
  return card("held", "Set rates", "", h("table", {}, rows));
}

function keyCell(advice, axis) {
  const cap = advice && (advice.fine ? "⇧" : "") + capOf(AXIS_KEYS[axis][advice.positive ? 0 : 1]);
  return h("td", { class: "press" }, cap && h("kbd", {}, cap));
}

const wayOf = (value, axis) => WAYS[axis][value < 0 ? 1 : 0];
const rateText = (rate, axis) => (axis < 3 ? `${signed(rate, 3)} m/s` : `${signed(rate, 2)} °/s`);
