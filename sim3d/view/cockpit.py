"""The controls that fly a ship from the page. Each of them gives a command of the one command set."""

import functools
import itertools
import math
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from sim3d.controllers.array.pod import EXHAUSTS
from sim3d.docking.coupling import mismatch
from sim3d.docking.port import Port
from sim3d.errors import InputError
from sim3d.propulsion.rows import AUXILIARY_MODES
from sim3d.render import cameras
from sim3d.render.snapshot import Snapshot, docking_of, ports_at_work
from sim3d.scenario.run import Run
from sim3d.scenario.schedule import Job
from sim3d.view.keyboard import Keyboard
from sim3d.view.screen import Actions, Screen, offer

if TYPE_CHECKING:
    from sim3d.ship import Ship

_STAGES: dict[str, float | str] = {"Match speed": "match_speed", "5 m": 5, "1 m": 1}
_DAMAGE = 0.125
"""Of health, which is a quarter of the thrust."""


class Cockpit:
    """Adds its tabs to `screen`, and commands whichever ship is being watched."""

    def __init__(self, screen: Screen, run: Run) -> None:
        self._screen, self._run = screen, run
        self._laid_out: object = None
        self._targets: dict[str, Port] = {}
        self._units: dict[str, dict[str, Any]] = {}
        stop_spin, hold = functools.partial(self._give, "stop_spin"), functools.partial(self._give, "hold")
        actions: Actions = {"KeyX": stop_spin, "KeyH": hold, "KeyC": self._next_camera, "Period": screen.step}
        self.keyboard = Keyboard(screen, run, actions | {"KeyP": self._pause_or_play})
        with screen.tabs.add_tab("Fly"):
            screen.buttons(
                "Pilot", {"Stop spin": stop_spin, "Hold": hold, "Coast": lambda: self._give("coast")}
            )
            fine = screen.gui.add_checkbox("Fine mode", False, hint="Keys give a tenth of the thrust")
            screen.on(fine.on_update, lambda: setattr(self.keyboard, "always_fine", fine.value))
            screen.gui.add_divider()
            self._add_docking()
        with screen.tabs.add_tab("Thrusters"):
            self._add_thrusters()
        run.schedule.listeners.append(self._note_job)
        self.refresh()

    def refresh(self) -> None:
        """Bring the choices up to date with the ship and its neighbors."""
        self._screen.footer = self.keyboard.legend()
        ships = self._run.world.ships
        ship = ships.get(self._screen.ship.value)
        if ship is None:
            return
        port_counts = [len(other.ports) for other in ships.values()]
        layout = ship, ship.thrusters.configuration.names, port_counts, ports_at_work(ship)
        if layout != self._laid_out:
            self._laid_out = layout
            self._lay_out(ship)
        unit = self._units.get(self._unit.value, {})
        chosen = ship.pods[unit["pod"]] if "pod" in unit else [ship.thrusters[i] for i in unit["thruster"]]
        healths = [thruster.health for thruster in chosen]
        self._health.value = f"{sum(healths) / len(healths):.0%}" if healths else ""

    def with_chosen_ports(self, snapshot: Snapshot) -> Snapshot:
        """Give the watched ship the docking display for the two ports that are chosen."""
        ship, target = (
            self._run.world.ships.get(self._screen.ship.value),
            self._targets.get(self._target.value),
        )
        port = ship.ports.get(self._port.value) if ship else None
        if not (port and target):
            return snapshot
        docking = docking_of(port, target)
        figures = (replace(f, docking=docking) if f.name == port.ship.name else f for f in snapshot.figures)
        return replace(snapshot, figures=tuple(figures))

    def _add_docking(self) -> None:
        screen = self._screen
        self._port, self._target = (screen.gui.add_dropdown(label, [""]) for label in ("Port", "Target"))
        screen.on(self._port.on_update, lambda: self._offer_targets(self._ship()))
        screen.buttons("Approach", {name: functools.partial(self._dock, at) for name, at in _STAGES.items()})
        screen.buttons("Docking", {"Dock": lambda: self._dock(0), "Undock": self._undock})

    def _add_thrusters(self) -> None:
        screen, gui = self._screen, self._screen.gui
        self._unit = gui.add_dropdown("Unit", [""], hint="A pod, one thruster or all of them")
        self._exhaust = gui.add_dropdown(
            "Exhaust", list(EXHAUSTS), initial_value="aft", hint="Where a pod's gas goes"
        )
        self._seconds = gui.add_number("Seconds", 1.0, min=0.0, step=0.1)
        screen.buttons("By hand", {"Fire": self._fire, "Stop": lambda: self._to_unit("fire", seconds=0)})
        gui.add_divider()
        self._health = gui.add_text("Health", "", disabled=True)
        conditions: Actions = {
            "Damage": lambda: self._to_unit("damage", amount=_DAMAGE),
            "Destroy": lambda: self._to_unit("set_health", health=0),
            "Repair": lambda: self._to_unit("repair"),
        }
        screen.buttons("Condition", conditions)
        modes: Actions = {
            mode: functools.partial(self._to_unit, "auxiliary", mode=mode) for mode in AUXILIARY_MODES
        }
        screen.buttons("Auxiliaries", modes)
        self._power = gui.add_slider(
            "Power (%)", 0, 100, 1, 100, hint="Of what all thrusters can draw at once"
        )
        screen.on(self._power.on_update, self._limit_power)

    def _lay_out(self, ship: "Ship") -> None:
        self._units = {f"pod {name}": {"pod": name} for name in ship.pods}
        self._units["all thrusters"] = {"thruster": list(range(len(ship.thrusters)))}
        self._units |= {f"thruster {t.name}": {"thruster": [i]} for i, t in enumerate(ship.thrusters)}
        offer(self._unit, list(self._units))
        self._power.value = round(100 * min(1.0, ship.power_limit / (_full_power(ship) or 1.0)))
        offer(self._port, list(ship.ports))
        if ports := ports_at_work(ship):
            self._port.value = ports[0].name
        self._offer_targets(ship)
        if ports and str(ports[1]) in self._targets:
            self._target.value = str(ports[1])

    def _offer_targets(self, ship: "Ship") -> None:
        """The ports that fit the chosen one, nearest first."""
        port = ship.ports.get(self._port.value)
        others = [target for other in ship.neighbors for target in other.ports.values()]
        fitting = [target for target in others if port and not mismatch(port.spec, target.spec)]
        fitting.sort(key=lambda target: math.dist(target.position, ship.position))
        self._targets = {str(target): target for target in fitting}
        offer(self._target, list(self._targets))

    def _ship(self) -> "Ship":
        return self._run.world.ships[self._screen.ship.value]

    def _give(self, do: str, **values: Any) -> None:
        self._run.give({"do": do, "ship": self._screen.ship.value, **values})

    def _to_unit(self, do: str, **values: Any) -> None:
        self._give(do, **self._units.get(self._unit.value, {}), **values)

    def _dock(self, stop_at: float | str) -> None:
        if not self._target.value:
            raise InputError("No other ship has a port that fits this one")
        self._give("dock", port=self._port.value, target=self._target.value, stop_at=stop_at)

    def _undock(self) -> None:
        self._give("undock", port=self._port.value)

    def _fire(self) -> None:
        aim = {"exhaust": self._exhaust.value} if "pod" in self._units.get(self._unit.value, {}) else {}
        self._to_unit("fire", seconds=self._seconds.value, **aim)

    def _limit_power(self) -> None:
        share = self._power.value / 100
        self._give("power", **({} if share >= 1 else {"limit": share * _full_power(self._ship())}))

    def _next_camera(self) -> None:
        camera, views = self._screen.camera, cameras.VIEWS
        camera.value = dict(itertools.pairwise(views)).get(camera.value, views[0])

    def _pause_or_play(self) -> None:
        (self._screen.play if self._screen.paused else self._screen.pause)()

    def _note_job(self, job: Job) -> None:
        if job.failure:
            self._screen.notify(f"{job.command.ship} failed to {job.command.do}: {job.failure}")


def _full_power(ship: "Ship") -> float:
    return sum(t.max_thrust / (t.spec.efficiency or ship.technology.efficiency) for t in ship.thrusters)
