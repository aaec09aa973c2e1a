"""A 3D spaceship simulator: thrusters, autopilots and docking by real contact."""

import importlib
from typing import TYPE_CHECKING, Any

from sim3d.envs.registration import register as _register_environments
from sim3d.errors import Sim3dError as Sim3dError
from sim3d.processes import fill_closed_streams as _fill_closed_streams

if TYPE_CHECKING:
    from sim3d.campaign.definition import load_campaign as load_campaign
    from sim3d.campaign.results import load_results as load_results
    from sim3d.campaign.running import run_campaign as run_campaign
    from sim3d.docking.conditions import ContactLimits as ContactLimits
    from sim3d.docking.load_limits import LoadLimits as LoadLimits
    from sim3d.dynamics.orbit import Orbit as Orbit
    from sim3d.envs.policy_pilot import PolicyPilot as PolicyPilot
    from sim3d.importer.importing import import_ship as import_ship
    from sim3d.model.builder import ShipBuilder as ShipBuilder
    from sim3d.model.loading import load_model as load_model
    from sim3d.model.saving import save_model as save_model
    from sim3d.model.variation import vary as vary
    from sim3d.recording.reading import Recording as Recording
    from sim3d.recording.recorder import Recorder as Recorder
    from sim3d.scenario.run import Run as Run
    from sim3d.ship import Ship as Ship
    from sim3d.view.viewer import Viewer as Viewer
    from sim3d.world import World as World

_HOMES = {
    "ContactLimits": "docking.conditions",
    "PolicyPilot": "envs.policy_pilot",
    "Orbit": "dynamics.orbit",
    "LoadLimits": "docking.load_limits",
    "Recorder": "recording.recorder",
    "Recording": "recording.reading",
    "Run": "scenario.run",
    "Ship": "ship",
    "ShipBuilder": "model.builder",
    "Viewer": "view.viewer",
    "World": "world",
    "import_ship": "importer.importing",
    "load_model": "model.loading",
    "load_campaign": "campaign.definition",
    "load_results": "campaign.results",
    "run_campaign": "campaign.running",
    "save_model": "model.saving",
    "vary": "model.variation",
}

_fill_closed_streams()
_register_environments()


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command which flies nothing starts quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sim3d' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"sim3d.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
