// Puts the page together, and draws it again whenever something has changed.

import { cameraFor, dragToOrbit, resetOrbit } from "sim3d/cameras";
import { instruments } from "sim3d/cards";
import constants from "sim3d/constants";
import { button, h, patch, protectEdits, select } from "sim3d/dom";
import { find, flight, takeUpdate } from "sim3d/flight";
import { flyTab } from "sim3d/fly_tab";
import { listenToGamepad } from "sim3d/gamepad";
import { legend, listenToKeys } from "sim3d/keys";
import { give, link, listen, send } from "sim3d/link";
import { overlay } from "sim3d/overlay";
import * as playhead from "sim3d/playhead";
import { plots } from "sim3d/plots";
import { canRestart, restartButton, resultCard, standingMark, toneOf } from "sim3d/result";
import { sceneOn } from "sim3d/scene";
import { thrustersTab } from "sim3d/thrusters_tab";
import { eventList, timeline } from "sim3d/timeline";
import { trackPlot } from "sim3d/track_plot";

const NO_WEBGL = "This browser has no WebGL 2, so the ships are not drawn. All else works.";
const TABS = {
  Fly: flyTab,
  Plots: (ship, step) => [trackPlot(ship, step), plots(ship, step)],
  Events: (ship, step) => eventList(ship.name, step),
  Thrusters: thrustersTab,
};

const element = (id) => document.getElementById(id);
// How this page looks at the flight. Null is as sim3d chose.
const chosen = { ship: null, camera: null, tab: null, forResult: null };
const camera = () => chosen.forResult ?? chosen.camera ?? flight.state.camera;
const drawScene = sceneOn(element("scene"), redraw);
let pending = false;
let resultTime;

function redraw() {
  if (pending) return;
  pending = true;
  requestAnimationFrame(() => {
    pending = false;
    if (flight.state) draw();
  });
}

function draw() {
  const { state } = flight;
  const { step, picture, moving } = playhead.moment();
  const ship = find(step, chosen.ship) ?? find(step, state.ship) ?? step.figures[0];
  const mark = standingMark(ship?.name, step.time);
  const hasCockpit = playhead.isLive() && Boolean(state.cockpit);
  const title = state.title ? `${state.title} · sim3d` : "sim3d";
  if (document.title !== title) document.title = title;
  const resultChanged = mark?.time !== resultTime;
  resultTime = mark?.time;
  // The cameras that suit flying hide the nose, and so the docking or the crash.
  if (resultChanged) chosen.forResult = mark && hasCockpit && camera() !== "free" ? "tracking" : null;
  patch(element("bar"), bar(ship, step, hasCockpit));
  patch(element("cards"), [mark && resultCard(mark), instruments(ship, step)]);
  patch(element("panel"), ship && panel(ship, step, hasCockpit));
  patch(element("keys"), hasCockpit && legend());
  patch(element("timeline"), timeline(ship?.name, step));
  if (mark && resultChanged && hasCockpit) element("result").scrollIntoView({ block: "nearest" });

  const { clientWidth, clientHeight } = element("view");
  const pictured = find(picture, ship?.name);
  const lens = cameraFor(camera(), pictured, picture, clientWidth, clientHeight);
  const notice = link.problem || state.notice || (drawScene ? "" : NO_WEBGL);
  drawScene?.(picture, lens);
  patch(element("overlay"), [
    overlay(picture, pictured, lens),
    mark && h("div", { id: "headline", class: toneOf(mark) }, mark.result.title),
    notice && h("div", { id: "notice", role: "status" }, notice),
  ]);
  if (moving) redraw();
}

function bar(ship, step, hasCockpit) {
  const { state } = flight;
  const labeled = (label, ...rest) =>
    h("label", { id: `${label.toLowerCase()}-choice` }, h("span", {}, label), select(label, ...rest));
  const chooseShip = (name) => {
    if (hasCockpit) send("Watch", { ship: name });
    else chosen.ship = name;
    resetOrbit();
  };
  return [
    h("h1", {}, state.title || "sim3d"),
    canRestart() &&
      labeled("Scenario", state.scenarios, state.scenario, (scenario) => send("Start", { scenario }), {
        "data-world": "",
      }),
    labeled(
      "Ship",
      step.figures.map((figure) => figure.name),
      ship?.name,
      chooseShip,
      { "data-world": hasCockpit && "" },
    ),
    labeled("Camera", constants.cameras, camera(), chooseCamera),
    canRestart() && restartButton(),
  ];
}

function panel(ship, step, hasCockpit) {
  const names = Object.keys(TABS).filter((name) => hasCockpit || name !== "Fly");
  const open = names.includes(chosen.tab) ? chosen.tab : names[0];
  const tabs = names.map((name) => {
    return button(name, () => chooseTab(name), { role: "tab", "aria-selected": String(name === open) });
  });
  return [h("div", { id: "tabs", role: "tablist" }, tabs), TABS[open](ship, step)];
}

// In a narrow window, the tab's content lies below the readings.
function chooseTab(name) {
  chosen.tab = name;
  draw();
  element("side").scrollTo({ top: element("cards").offsetHeight + 16 });
}

function chooseCamera(name) {
  Object.assign(chosen, { camera: name, forResult: null });
  resetOrbit();
}

function actionFor(code) {
  if (!flight.state) return null;
  const { cameras } = constants;
  const pause = () => playhead.setPlaying(!playhead.isPlaying());
  const [back, on] = [-1, 1].map((way) => Object.assign(() => playhead.stepBy(way), { repeats: true }));
  const flying = {
    KeyX: () => give({ do: "stop_spin" }),
    KeyH: () => give({ do: "hold" }),
    KeyT: () => send("Mode", { rate_hold: !flight.state.cockpit.rateHold }),
  };
  return {
    KeyC: () => chooseCamera(cameras[(cameras.indexOf(camera()) + 1) % cameras.length]),
    KeyP: pause,
    Comma: back,
    Period: on,
    ...(playhead.canFly() ? flying : { Space: pause, ArrowLeft: back, ArrowRight: on }),
  }[code];
}

function hear(update) {
  const before = flight.now;
  takeUpdate(update);
  playhead.noteUpdate(update, before);
  if (flight.state.cockpit) chosen.ship = null;
  redraw();
}

for (const name of ["click", "input", "change", "keydown", "keyup", "pointerdown", "pointerup", "blur"]) {
  addEventListener(name, redraw, true);
}
new ResizeObserver(redraw).observe(element("view"));
protectEdits(redraw);
dragToOrbit(element("view"), redraw);
listenToKeys(actionFor);
listenToGamepad(actionFor, redraw);
listen(hear, redraw);
