// How the flight came out, and the ways to go on from there.

import { button, h, tableRow } from "sim3d/dom";
import { SLACK, flight, marksOf, startTime } from "sim3d/flight";
import { send } from "sim3d/link";
import { isLive, playFromStart } from "sim3d/playhead";

const REWIND_SECONDS = 20;

// The event whose result stands at this time, if any does.
export function standingMark(name, time) {
  const mark = marksOf(name).findLast((one) => one.result && one.time <= time + SLACK);
  return mark?.result.title ? mark : null;
}

export const toneOf = ({ result }) => (result.good ? "good" : "bad");
export const canRestart = () => isLive() && Boolean(flight.state.scenarios);

export function restartButton(attributes = {}) {
  const start = () => send("Start", { scenario: flight.state.scenario });
  return button("Start again", start, { "data-flies": "", ...attributes });
}

export function resultCard(mark) {
  const { title, text, rows } = mark.result;
  const compared = rows.some((row) => row.autopilot);
  const headings = ["", "you", "autopilot"].map((heading) => h("th", { class: "small" }, heading));
  const rewind = () => send("Rewind", { time: Math.max(startTime(), mark.time - REWIND_SECONDS) });
  return h(
    "section",
    { id: "result", class: toneOf(mark), role: "status" },
    h("h2", {}, title),
    h("p", {}, text),
    h(
      "div",
      { class: "row" },
      canRestart() && restartButton({ class: "primary" }),
      canRestart() && button(`Back ${REWIND_SECONDS} s`, rewind, { "data-flies": "" }),
      button("Watch again", playFromStart),
    ),
    rows.length > 0 &&
      h(
        "table",
        {},
        compared && h("tr", {}, headings),
        rows.map(({ label, value, exceeded, autopilot }) => {
          return tableRow(
            label,
            value,
            exceeded ? "bad" : null,
            compared && h("td", { class: "dim" }, autopilot),
          );
        }),
      ),
  );
}
