// Sends what the keys and the gamepad hold: as thrust, or in rate hold as steps of rate.

import { flight } from "sim3d/flight";
import { send } from "sim3d/link";
import { clamp } from "sim3d/math";
import { canFly } from "sim3d/playhead";

const HEARTBEAT_MS = 250; // The server lets go for a page that falls silent.
const TICK_MS = 50;
const FIRST_REPEAT_MS = 400;
const REPEAT_MS = 150; // at full deflection

export const IDLE = { axes: [0, 0, 0, 0, 0, 0], main: false, fine: false };

const sources = { keys: IDLE, gamepad: IDLE };
const repeats = IDLE.axes.map(() => ({ sign: 0, due: 0 }));
let sent = { text: JSON.stringify(IDLE), at: 0 };

export function hold(source, stick) {
  sources[source] = stick;
  if (flight.state) tick();
}

function tick() {
  const [keys, pad] = canFly() ? [sources.keys, sources.gamepad] : [IDLE, IDLE];
  const axes = keys.axes.map((level, axis) => clamp(level + pad.axes[axis], -1, 1));
  const [main, fine, now] = [keys.main || pad.main, keys.fine || pad.fine, performance.now()];
  const byRate = flight.state.cockpit?.rateHold;
  axes.forEach((level, axis) => nudge(axis, byRate ? level : 0, fine, now));
  const busy = main || (!byRate && axes.some(Boolean));
  const stick = busy ? { axes: byRate ? IDLE.axes : axes, main, fine } : IDLE;
  const text = JSON.stringify(stick);
  if (text === sent.text && !(busy && now > sent.at + HEARTBEAT_MS)) return;
  sent = { text, at: now };
  send("Stick", stick);
}

function nudge(axis, level, fine, now) {
  const [repeat, sign] = [repeats[axis], Math.sign(level)];
  if (sign && (sign !== repeat.sign || now >= repeat.due)) {
    send("Nudge", { axis, positive: sign > 0, fine });
    repeat.due = now + (sign === repeat.sign ? REPEAT_MS / Math.max(Math.abs(level), 0.2) : FIRST_REPEAT_MS);
  }
  repeat.sign = sign;
}

setInterval(() => flight.state && tick(), TICK_MS);
