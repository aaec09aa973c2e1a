// All that the page knows of the flight. It changes only by updates from sim3d.

import constants from "sim3d/constants";
import { add, mix, mixTurns, placeOf, rotate, sub } from "sim3d/math";

export const SLACK = 5e-7; // seconds; times in a replay file are rounded

export const flight = {
  state: null,
  now: null,
  steps: [],
  detail: [],
  marks: [],
  drifts: [],
  looks: [],
  edition: 0,
};

export function takeUpdate(update) {
  if (update.newFlight) Object.assign(flight, { looks: [], detail: [] });
  if (update.fromStart)
    Object.assign(flight, { steps: [], marks: [], drifts: [], edition: flight.edition + 1 });
  flight.looks.push(...update.looks);
  for (const step of update.steps) flight.steps.push(snapshotOf(step));
  flight.marks.push(...update.marks);
  flight.drifts.push(...update.drifts);
  if (update.detail) flight.detail = update.detail.map(snapshotOf);
  flight.now = snapshotOf(update.now);
  flight.state = update.state;
}

export const startTime = () => flight.steps[0].time;
export const find = (snapshot, name) => snapshot.figures.find((figure) => figure.name === name);
export const marksOf = (name) => flight.marks.filter(({ ships }) => !ships.length || ships.includes(name));
export const portOf = (figure, name) => figure.look.ports.find((port) => port.name === name);
export const totalThrust = (figure) => Object.values(figure.thrusts).reduce((sum, thrust) => sum + thrust, 0);
export const rangeOf = ({ conditions }) => Math.hypot(conditions.distance, conditions.lateral_offset);
export const hasDetail = (time) => flight.detail[0]?.time < time && time <= flight.detail.at(-1).time;

// Where a point of the body frame is.
export function toWorld(figure, point) {
  return add(figure.position, rotate(figure.orientation, sub(point, figure.center_of_mass)));
}

// The last step before `time`, and the first that is not.
export function stepsAround(time) {
  const steps = hasDetail(time - SLACK) ? flight.detail : flight.steps;
  const place = placeOf(steps, time - SLACK);
  const after = time < flight.now.time - SLACK ? (steps[place] ?? flight.now) : flight.now;
  return [steps[place - 1] ?? after, after];
}

// The later step, with its ships drawn on their way from the earlier. Only the picture uses this.
export function between(before, after, share) {
  if (share >= 1 || before === after) return after;
  const earlier = new Map(before.figures.map((figure) => [figure.name, figure]));
  const figures = after.figures.map((figure) => {
    const was = earlier.get(figure.name) ?? figure;
    const position = mix(was.position, figure.position, share);
    const mixed = { ...figure, position, orientation: mixTurns(was.orientation, figure.orientation, share) };
    const moving = Object.entries(figure.mechanisms).map(([port, [offset, turn]]) => {
      return [port, [mix(was.mechanisms[port]?.[0] ?? offset, offset, share), turn]];
    });
    mixed.mechanisms = Object.fromEntries(moving);
    if (was.docking && figure.docking?.target_port === was.docking.target_port) {
      const [from, to] = [was.docking.conditions, figure.docking.conditions];
      const conditions = { ...to, distance: from.distance + share * (to.distance - from.distance) };
      mixed.docking = { ...figure.docking, conditions };
    }
    return mixed;
  });
  return { ...after, figures };
}

function named(kind, values) {
  return values && Object.fromEntries(constants.fields[kind].map((name, place) => [name, values[place]]));
}

function snapshotOf(values) {
  const { figures, time, contacts, sky } = named("Snapshot", values);
  const touches = contacts.map((contact) => named("Contact", contact));
  return { figures: figures.map(figureOf), time, contacts: touches, sky: named("Sky", sky) };
}

function figureOf(values) {
  const figure = named("Figure", values);
  figure.look = flight.looks[figure.look];
  figure.equipment = named("Equipment", figure.equipment);
  figure.zones = named("Zones", figure.zones);
  figure.docking = named("Docking", figure.docking);
  if (figure.docking) figure.docking.conditions = named("Conditions", figure.docking.conditions);
  return figure;
}
