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

const AXIS_NAMES = ["Forward", "To port", "Up", "Roll right", "Pitch down", "Yaw left"];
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
    return tableRow(label, `${fixed(value, digits)} ${unit}`, style, limitCell(limit));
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
      tableRow("Range", quantity(rangeOf(docking), "m"), null, limitCell("limit")),
      conditions,
      loads,
    ),
  );
}

function lineUp(ship, step) {
  const approach = ship.docking?.stage === "free" && approachOf(ship, step);
  const held =
    canFly() && flight.state.cockpit.heldRates?.map((rate, axis) => (axis < 3 ? rate : degrees(rate)));
  const rate = (value, axis) => (axis < 3 ? `${signed(value, 3)} m/s` : `${signed(value, 2)} °/s`);
  if (!approach) {
    const rows = held && held.map((value, axis) => tableRow(AXIS_NAMES[axis], rate(value, axis)));
    return rows && card("held", "Held rates", "", h("table", {}, rows));
  }
  const advice = canFly() && adviceFor(approach, ship.docking, held || approach.rates);
  const rows = approach.toGo.map((toGo, axis) => {
    const digits = Math.abs(toGo) > 999 ? 0 : axis < 3 ? 2 : 1;
    const key =
      advice?.[axis] &&
      (advice[axis].fine ? "⇧" : "") + capOf(AXIS_KEYS[axis][advice[axis].positive ? 0 : 1]);
    return tableRow(
      AXIS_NAMES[axis],
      signed(toGo, digits) + (axis < 3 ? " m" : "°"),
      null,
      h("td", {}, rate(approach.rates[axis], axis)),
      advice && h("td", { class: "press" }, key && h("kbd", {}, key)),
    );
  });
  const headings = ["", "to go", "rate", ...(advice ? ["press"] : [])].map((text) =>
    h("th", { class: "small" }, text),
  );
  return card(
    "lineup",
    "Line up",
    held ? "rate hold" : "",
    h("table", {}, h("tr", {}, headings), rows),
    ship.docking.conditions.distance < 0 &&
      h("p", { class: "warn small" }, "Behind the port: fly round to its front."),
  );
}
