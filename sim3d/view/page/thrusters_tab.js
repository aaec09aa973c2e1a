// The Thrusters tab: the picture, the condition of a chosen unit, and in the cockpit the controls for it.

import constants from "sim3d/constants";
import { button, card, controlRow, h, select, tableRow } from "sim3d/dom";
import { percent, quantity } from "sim3d/format";
import { give } from "sim3d/link";
import { canFly } from "sim3d/playhead";
import { described, statusOf, tally, thrusterPicture } from "sim3d/thrusters";

const DAMAGE = 0.125; // of health, which is a quarter of the thrust
const ALL = "all thrusters";
const KEY = [
  ["good", "● sound"],
  ["warn", "● weak"],
  ["bad", "● out"],
  ["bad", "■ stuck"],
];

// What the next command will be given for. None of it is the world's state.
const form = { unit: ALL, exhaust: "aft", seconds: "1" };

export function thrustersTab(ship) {
  const { nozzles } = ship.look;
  if (!nozzles.length)
    return card("thrusters", "Thrusters", ship.name, h("p", { class: "dim" }, "It has none."));
  const units = unitsOf(nozzles);
  const name = units.has(form.unit) ? form.unit : ALL;
  const unit = units.get(name);
  const statuses = unit.places.map((place) => statusOf(ship, place));
  const unsound = Object.keys(ship.damage).map((place) => statusOf(ship, place));
  const choose = (place) => (form.unit = `thruster ${nozzles[place].name}`);
  const aided = nozzles.some((nozzle) => nozzle.auxiliary);
  return [
    card(
      "thrusters",
      "Thrusters",
      ship.name,
      thrusterPicture(ship, name === ALL ? [] : unit.places, choose),
      h(
        "div",
        { class: "legend small" },
        KEY.map(([style, word]) => h("span", { class: style }, word)),
        aided && [h("span", {}, "◌ auxiliary as backup"), h("span", {}, "○ auxiliary on")],
      ),
    ),
    h(
      "section",
      { id: "unit" },
      controlRow(
        "Unit",
        select("Unit", [...units.keys()], name, (value) => (form.unit = value)),
      ),
      summary(ship, unit, statuses),
      canFly() && unitControls(unit, statuses),
    ),
    ship.equipment && powerCard(ship),
    unsound.length > 0 &&
      card(
        "unsound",
        "Not sound",
        unsound.length,
        unsound.map((status) =>
          h("p", { class: `small ${status.style}` }, `${status.name}: ${described(status)}`),
        ),
      ),
  ];
}

function unitsOf(nozzles) {
  const places = nozzles.map((_, place) => place);
  const units = new Map([[ALL, { places, keys: { thruster: "*" } }]]);
  for (const pod of new Set(nozzles.map((nozzle) => nozzle.pod).filter(Boolean))) {
    units.set(`pod ${pod}`, { places: places.filter((place) => nozzles[place].pod === pod), keys: { pod } });
  }
  for (const place of places)
    units.set(`thruster ${nozzles[place].name}`, { places: [place], keys: { thruster: place } });
  return units;
}

function summary(ship, { places }, statuses) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const modes = statuses.map((status) => status.mode).filter(Boolean);
  return h(
    "table",
    {},
    tableRow("State", tally(statuses.map((status) => status.state))),
    ship.equipment &&
      tableRow("Health", percent(sum(statuses.map((status) => status.health)) / places.length)),
    tableRow("Usable thrust", percent(sum(statuses.map((status) => status.usable)) / places.length)),
    tableRow("Thrust", quantity(sum(places.map((place) => ship.thrusts[place] ?? 0)), "N")),
    modes.length > 0 && tableRow("Auxiliaries", tally(modes)),
  );
}

function unitControls({ keys }, statuses) {
  const order = (label, command, attributes) =>
    button(label, () => give({ ...keys, ...command }), attributes);
  const pressed = (values, wanted) => ({ "aria-pressed": String(values.every((value) => value === wanted)) });
  const [states, modes] = [
    statuses.map((status) => status.state),
    statuses.map((status) => status.mode).filter(Boolean),
  ];
  const burn = { do: "fire", seconds: Number(form.seconds), ...(keys.pod && { exhaust: form.exhaust }) };
  const oninput = (event) => (form.seconds = event.target.value);
  return [
    keys.pod &&
      h(
        "div",
        { id: "exhaust" },
        controlRow(
          "Exhaust",
          select("Exhaust", constants.exhausts, form.exhaust, (value) => (form.exhaust = value)),
        ),
      ),
    controlRow(
      "Seconds",
      h("input", {
        type: "number",
        "aria-label": "Seconds",
        min: 0,
        step: "any",
        value: form.seconds,
        oninput,
      }),
      order("Fire", burn, { disabled: !(burn.seconds > 0) }),
      order("Stop", { do: "fire", seconds: 0 }),
    ),
    controlRow(
      "Health",
      order("Damage", { do: "damage", amount: DAMAGE }),
      order("Destroy", { do: "set_health", health: 0 }),
      order("Repair", { do: "repair" }),
    ),
    controlRow(
      "Valve",
      order("Stick on", { do: "fault", kind: "stuck_on" }, pressed(states, "stuck on")),
      order("Stick off", { do: "fault", kind: "stuck_off" }, pressed(states, "stuck off")),
      order("Free", { do: "fault", kind: "none" }),
    ),
    modes.length > 0 &&
      controlRow(
        "Auxiliaries",
        constants.auxiliaryModes.map((mode) => order(mode, { do: "auxiliary", mode }, pressed(modes, mode))),
      ),
  ];
}

function powerCard({ equipment: { power_limit: limit, full_power: full } }) {
  const value = Number((100 * Math.min(1, (limit ?? full) / full)).toPrecision(3));
  const onchange = ({ target }) => {
    if (!target.value || !target.validity.valid) return;
    give({ do: "power", limit: target.valueAsNumber < 100 ? (full * target.valueAsNumber) / 100 : null });
  };
  const shared = { min: 0, max: 100, value, onchange, "data-world": "", disabled: !canFly() };
  return card(
    "power",
    "Power",
    limit == null ? "no limit" : `limit ${quantity(limit, "W")}`,
    h(
      "div",
      { class: "row" },
      h("input", { type: "range", "aria-label": "Power", step: 1, ...shared }),
      h("input", { type: "number", "aria-label": "Power (%)", step: "any", ...shared }),
      "%",
    ),
    h("p", { class: "dim small" }, `Of the ${quantity(full, "W")} that all thrusters would draw at once.`),
  );
}
