// The keyboard, and its keys on the screen. A key goes to the control that has the focus, if that can use it.

import { h } from "sim3d/dom";
import { canFly } from "sim3d/playhead";
import { hold } from "sim3d/stick";

// For each body axis, and then about each: the key for plus and the key for minus.
export const AXIS_KEYS = [
  ["KeyW", "KeyS"],
  ["KeyA", "KeyD"],
  ["KeyR", "KeyF"],
  ["KeyE", "KeyQ"],
  ["ArrowDown", "ArrowUp"],
  ["ArrowLeft", "ArrowRight"],
];
const SHIFTS = ["ShiftLeft", "ShiftRight"];
const FLYING_KEYS = new Set([...AXIS_KEYS.flat(), "Space"]);
const CAPS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  ShiftLeft: "Shift",
  Period: ".",
};
const LEGEND = [
  ["fore, aft", "KeyW", "KeyS"],
  ["sideways", "KeyA", "KeyD"],
  ["up, down", "KeyR", "KeyF"],
  ["roll", "KeyQ", "KeyE"],
  ["pitch", "ArrowUp", "ArrowDown"],
  ["yaw", "ArrowLeft", "ArrowRight"],
  ["engine", "Space"],
  ["fine", "ShiftLeft"],
  ["stop spin", "KeyX"],
  ["hold", "KeyH"],
  ["rates", "KeyT"],
];
const EXTRAS = [
  ["camera", "KeyC"],
  ["pause", "KeyP"],
  ["step", "Period"],
];

const view = document.getElementById("view");
const held = new Set();
let fineLocked = false;
let actionFor = () => null;

export const capOf = (code) => CAPS[code] ?? code.replace("Key", "");

// `actions(code)` gives the function for a key that acts once, if there is one.
export function listenToKeys(actions) {
  actionFor = actions;
  addEventListener("keydown", keyDown);
  addEventListener("keyup", (event) => release(event.code));
  for (const name of ["blur", "pagehide", "contextmenu"]) addEventListener(name, releaseAll);
  document.addEventListener("visibilitychange", releaseAll);

  // After a choice with the pointer, the next key is meant for the ship.
  let byPointer = false;
  addEventListener("pointerdown", () => (byPointer = true), true);
  addEventListener("keydown", () => (byPointer = false), true);
  addEventListener("change", ({ target }) => byPointer && target.matches("select") && view.focus());
  addEventListener("click", ({ target }) => byPointer && target.closest("[data-flies]") && view.focus());
  view.focus();
}

export function legend() {
  const group =
    (style) =>
    ([job, ...codes]) =>
      h("span", { class: style }, codes.map(screenKey), job);
  return [LEGEND.map(group(null)), EXTRAS.map(group("extra"))];
}

function screenKey(code) {
  const isShift = SHIFTS.includes(code);
  const lit = isShift ? fineLocked || SHIFTS.some((shift) => held.has(shift)) : held.has(code);
  const onpointerdown = (event) => {
    event.currentTarget.setPointerCapture(event.pointerId);
    if (isShift) fineLocked = !fineLocked;
    if (FLYING_KEYS.has(code)) held.add(code);
    else actionFor(code)?.();
    tell();
  };
  const handlers = { onpointerdown, onlostpointercapture: () => release(code) };
  return h(
    "button",
    { type: "button", tabindex: -1, class: lit && "held", "data-flies": "", ...handlers },
    capOf(code),
  );
}

function keyDown(event) {
  const { code, target } = event;
  // The browser's own shortcuts can swallow the release of a key.
  if (event.ctrlKey || event.metaKey || event.altKey) return releaseAll();
  if (code === "Escape") return view.focus();
  if (SHIFTS.includes(code)) return press(code);
  if (usesKey(target, code)) return;
  const flies = FLYING_KEYS.has(code) && canFly();
  const action = !flies && actionFor(code);
  if (!flies && !action) return;
  event.preventDefault();
  if (flies && !event.repeat) {
    view.focus();
    press(code);
  } else if (action && (!event.repeat || action.repeats)) {
    action();
  }
}

// Lists and boxes use every key. Buttons and sliders leave the letters.
function usesKey(element, code) {
  if (element.matches?.("select, input:not([type=range])")) return true;
  return Boolean(element.matches?.("button, input")) && !/^(Key.|Period|Comma)$/.test(code);
}

function press(code) {
  held.add(code);
  tell();
}

function release(code) {
  if (held.delete(code)) tell();
}

function releaseAll() {
  held.clear();
  tell();
}

function tell() {
  const axes = AXIS_KEYS.map(([plus, minus]) => held.has(plus) - held.has(minus));
  hold("keys", {
    axes,
    main: held.has("Space"),
    fine: fineLocked || SHIFTS.some((shift) => held.has(shift)),
  });
}
