// The timeline in flight time, with its marked events and the time controls; and the list of events.

import { button, card, h, select } from "sim3d/dom";
import { SLACK, flight, marksOf, startTime } from "sim3d/flight";
import { seconds } from "sim3d/format";
import { send } from "sim3d/link";
import * as playhead from "sim3d/playhead";
import { canRestart } from "sim3d/result";

const SPEEDS = [0.1, 0.25, 1, 2, 5, 10, 25, 50, 100];
const MOST_LISTED = 200;
const PLACES = 300; // along the track; marks in one place would hide each other
const SEVERITY = { plain: 0, good: 1, bad: 2 };

export function timeline(name, step) {
  const [start, end, { dt }] = [startTime(), flight.now.time, flight.state];
  const [following, playing, speed] = [playhead.isFollowing(), playhead.isPlaying(), playhead.speed()];
  const speeds = [...new Set([...SPEEDS, speed ?? 1])]
    .sort((a, b) => a - b)
    .map((value) => [value, `${value}x`]);
  const reviewing = playhead.isLive() && !following;
  const pace = !playing ? "paused" : following ? "live" : `${Number(playhead.pace().toPrecision(2))}x`;
  return [
    h(
      "div",
      { id: "track" },
      h("div", { id: "marks" }, markButtons(name, start, end)),
      h("input", {
        type: "range",
        "aria-label": "Flight time",
        min: start,
        max: end,
        step: "any",
        value: step.time,
        "aria-valuetext": seconds(step.time, dt),
        // To the nearest step, since a range rounds its value.
        oninput: (event) => playhead.seek(start + dt * Math.round((event.target.valueAsNumber - start) / dt)),
        onkeydown: stepByArrow,
      }),
    ),
    button("|◀", () => playhead.seek(start), { "aria-label": "To the start", title: "To the start" }),
    button("◁", () => playhead.stepBy(-1), { "aria-label": "Step back", title: "Step back" }),
    button(playing ? "Pause" : "Play", () => playhead.setPlaying(!playing), { id: "play", "data-flies": "" }),
    button("▷", () => playhead.stepBy(1), { "aria-label": "Step", title: "Step" }),
    select(
      "Time warp",
      [...speeds, ["", following ? "fastest" : "auto"]],
      speed,
      (value) => {
        playhead.setSpeed(Number(value) || null);
      },
      { id: "warp", "data-world": following && "" },
    ),
    reviewing && button("Back to now", playhead.follow, { id: "follow", "data-flies": "" }),
    reviewing &&
      canRestart() &&
      button("Fly from here", () => send("Rewind", { time: step.time }), {
        id: "rewind",
        class: "primary",
        "data-flies": "",
      }),
    h("span", { id: "clock" }, h("b", {}, seconds(step.time, dt)), h("span", { class: "dim" }, ` · ${pace}`)),
  ];
}

export function eventList(name, step) {
  const marks = marksOf(name);
  const passed = marks.findLastIndex((mark) => mark.time <= step.time + SLACK);
  const first = Math.max(0, Math.min(passed - MOST_LISTED / 2, marks.length - MOST_LISTED));
  const rows = marks.slice(first, first + MOST_LISTED).map((mark, place) => {
    const parts = [
      h("span", {}, seconds(mark.time, flight.state.dt)),
      h("span", { class: mark.tone }, mark.text),
    ];
    return button(parts, () => playhead.seek(mark.time), {
      class: first + place > passed ? "event later" : "event",
    });
  });
  return card("events", "Events", name, rows.length ? rows : h("p", { class: "dim" }, "None so far."));
}

function markButtons(name, start, end) {
  const shareOf = (mark) => (mark.time - start) / (end - start || 1);
  const ranked = marksOf(name)
    .toReversed()
    .sort((a, b) => SEVERITY[a.tone] - SEVERITY[b.tone]);
  const shown = new Map(ranked.map((mark) => [Math.round(PLACES * shareOf(mark)), mark]));
  return [...shown.values()].map((mark) => {
    const title = `${seconds(mark.time, flight.state.dt)}: ${mark.text}`;
    const style = `left: ${(100 * shareOf(mark)).toFixed(2)}%`;
    return button("", () => playhead.seek(mark.time), {
      class: mark.tone,
      style,
      title,
      "aria-label": title,
      tabindex: -1,
    });
  });
}

function stepByArrow(event) {
  const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.code];
  if (!direction) return;
  event.preventDefault();
  playhead.stepBy(direction);
}
