// A gamepad, in the browser's standard layout. Its sticks and triggers give thrust in proportion.

import { IDLE, hold } from "sim3d/stick";

const POLL_MS = 33;
const DEAD_ZONE = 0.15;
const LEVELS = 20; // The server allocates thrust again at each change, so a trembling hand is rounded.
const [A, B, X, Y, LEFT_BUMPER, RIGHT_BUMPER, LEFT_TRIGGER, RIGHT_TRIGGER, BACK, START, LEFT_STICK] =
  Array(11).keys();
const AS_KEYS = { [X]: "KeyX", [Y]: "KeyH", [BACK]: "KeyC", [START]: "KeyP", [LEFT_STICK]: "KeyT" };

export const gamepad = { connected: false };

// `actions` is as for the keys.
export function listenToGamepad(actions, redraw) {
  let [timer, wasDown] = [null, []];
  const poll = () => {
    const pad = navigator.getGamepads().find((one) => one?.connected);
    const active = pad && document.hasFocus();
    const down = active ? pad.buttons.map((button) => button.pressed) : [];
    const pressed = Object.keys(AS_KEYS).filter((place) => down[place] && !wasDown[place]);
    for (const place of pressed) actions(AS_KEYS[place])?.();
    if (pressed.length || gamepad.connected !== Boolean(pad)) redraw();
    [gamepad.connected, wasDown] = [Boolean(pad), down];
    hold("gamepad", active ? stickOf(pad) : IDLE);
    if (!pad) timer = void clearInterval(timer);
  };
  addEventListener("gamepadconnected", () => (timer ??= setInterval(poll, POLL_MS)));
}

function stickOf({ axes: [leftX = 0, leftY = 0, rightX = 0, rightY = 0], buttons }) {
  const value = (place) => buttons[place]?.value ?? 0;
  const [rise, roll] = [value(RIGHT_TRIGGER) - value(LEFT_TRIGGER), value(RIGHT_BUMPER) - value(LEFT_BUMPER)];
  const axes = [-leftY, -leftX, rise, roll, rightY, -rightX].map((level) => {
    const beyond = Math.min(Math.max(Math.abs(level) - DEAD_ZONE, 0) / (1 - DEAD_ZONE), 1);
    return (Math.sign(level) * Math.round(LEVELS * beyond)) / LEVELS || 0;
  });
  return { axes, main: value(A) > 0, fine: value(B) > 0 };
}
