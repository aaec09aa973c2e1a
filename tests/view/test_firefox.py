"""The pages in real headless Firefox, which is driven by WebDriver BiDi."""

import itertools
import json
import os
import re
import shutil
import subprocess

import pytest
from websockets.sync.client import connect

import sim3d
from sim3d.view import Viewer, write_replay

QUIET = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.topsites.contile.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}


class Firefox:
    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, itertools.count(1), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(240))).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def text(self, selector):
        script = f"document.querySelector({selector!r})?.textContent ?? ''"
        found = self.call(
            "script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=False
        )
        assert not self.errors
        return found["result"]["value"]

    def keys(self, *moves):
        actions = [{"type": kind, "value": key} for kind, key in moves]
        source = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[source])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("there is no firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    settings = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in QUIET.items())
    (profile / "user.js").write_text("\n".join(settings))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    environment = os.environ | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with subprocess.Popen(
        [*command, "--window-size=500,600", "about:blank"], stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_a_replay_plays_from_disk(firefox, docked, tmp_path, wait_for):
    recording, world = docked
    write_replay(recording, tmp_path / "replay.html")
    firefox.open((tmp_path / "replay.html").as_uri())
    wait_for(lambda: firefox.text("#clock b") not in ("", "0.0 s"))
    firefox.keys(("keyDown", " "), ("keyUp", " "))
    wait_for(lambda: "paused" in firefox.text("#clock"))
    step = recording[recording.step_at(float(firefox.text("#clock b").split()[0]))]
    closing = step.find(list(world.ships)[1]).docking.conditions.closing_speed
    assert firefox.text("#docking tr:nth-child(3) td") == f"{closing:z.3f} m/s"


def test_a_key_thrusts_until_another_tab_takes_the_focus(firefox, stepping, wait_for):
    world = sim3d.World()
    ship = world.add("freeflyer")
    with stepping(Viewer(world, controls=True, port=0)) as viewer:
        firefox.open(viewer.url)
        wait_for(lambda: firefox.text("#keys"))
        firefox.keys(("keyDown", "w"))
        wait_for(lambda: ship.velocity[0] > 0 and firefox.text("#keys .held") == "W")
        firefox.call("browsingContext.create", type="tab")
        wait_for(lambda: ship.pilot is None)
        firefox.call("browsingContext.activate", context=firefox.tab)
        wait_for(lambda: not firefox.text("#keys .held"))
