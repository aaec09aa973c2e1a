// The Fly tab: how the keys act, the pilots, and docking by stages.

import { button, card, controlRow, h, select } from "sim3d/dom";
import { flight } from "sim3d/flight";
import { gamepad } from "sim3d/gamepad";
import { give, send } from "sim3d/link";
import { canFly } from "sim3d/playhead";

const STAGES = [
  ["Match speed", "match_speed"],
  ["5 m", 5],
  ["1 m", 1],
];

export function flyTab(ship) {
  if (!canFly())
    return card("past", "This is the past", "", h("p", {}, "The controls act on the present step."));
  const { rateHold, ports, port, targets, target } = flight.state.cockpit;
  const mode = (label, on) => {
    return button(label, () => send("Mode", { rate_hold: on }), {
      "aria-pressed": String(rateHold === on),
      "data-flies": "",
    });
  };
  const order = (label, command) => button(label, () => give(command));
  const dock = (label, distance) => order(label, { do: "dock", port, target, stop_at: distance });
  const latched = ship.docking?.stage === "latched" ? ship.docking.port : port;
  const atWork = ship.docking && `${ship.docking.target}.${ship.docking.target_port}`;
  const differs = atWork && (atWork !== target || ship.docking.port !== port);
  const help = rateHold
    ? "Each press changes a rate by 0.05 m/s or 0.5 °/s, or with Shift by a fifth of that. The ship holds it."
    : "Thrusters fire while a key is held, or with Shift at a tenth of their thrust.";
  return [
    card(
      "hand",
      "By hand",
      gamepad.connected ? "gamepad" : "",
      controlRow("Keys set", mode("Thrust", false), mode("Rates", true)),
      h("p", { class: "dim small" }, help),
    ),
    card(
      "autopilot",
      "Autopilot",
      "",
      controlRow(
        "Pilot",
        order("Stop spin", { do: "stop_spin" }),
        order("Hold", { do: "hold" }),
        order("Coast", { do: "coast" }),
      ),
      !port && h("p", { class: "dim" }, "No other ship has a port that fits one of this ship's."),
      port && [
        controlRow(
          "Port",
          select("Port", ports, port, (name) => send("Aim", { port: name }), { "data-world": "" }),
        ),
        controlRow(
          "Target",
          select("Target", targets, target, (name) => send("Aim", { port, target: name }), {
            "data-world": "",
          }),
        ),
        differs &&
          h(
            "p",
            { id: "next", class: "warn small" },
            `For the next command. Now: ${ship.docking.port} to ${atWork}.`,
          ),
        controlRow(
          "Approach",
          STAGES.map(([label, distance]) => dock(label, distance)),
        ),
        controlRow("Docking", dock("Dock", 0), order("Undock", { do: "undock", port: latched })),
      ],
    ),
  ];
}
