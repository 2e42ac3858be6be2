"""The system's own Firefox. Playwright drives only its own builds, so this goes through Mozilla's Marionette."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.desktop import PulseAudio
from tests.jack import until

OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.http.http3.enable": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
}
MICROPHONE_ALLOWED = {"media.navigator.permission.disabled": True}
WATCH = """
window.failures = [];
addEventListener("error", ({ message }) => failures.push(message));
addEventListener("unhandledrejection", ({ reason }) => failures.push(String(reason)));
window.mine = () => show.steps.map(({ calls }) => calls[0]).filter((call) => show.isMine(call.member));
return import(new URL("page/main.js", location)).then(({ show }) => void (window.show = show));
"""


class Laptop(PulseAudio):
    """Its microphone hears all that it plays, as loudly as it is played."""

    def __enter__(self):
        super().__enter__()
        self.plug("laptop", "Laptop")
        self.pactl("load-module", "module-remap-source", "master=laptop.monitor", "source_name=microphone")
        self.pactl("set-default-source", "microphone")
        return self

    def sing(self, sound):
        self.play("laptop", np.column_stack([sound, sound])).wait(60)


class Firefox(Marionette):
    def visit(self, address):
        """Scripts can then read `show`, this browser's own calls as `mine()`, and `failures`."""
        self.navigate(address)
        self.execute_script(WATCH, sandbox=None)
        self.reaches("show.pads.length && show.status.playing")

    def value(self, expression):
        return self.execute_script(f"return {expression}", sandbox=None)

    def reaches(self, expression):
        return until(lambda: self.value(expression), what=lambda: expression)

    def press(self, selector):
        self.find_element(By.CSS_SELECTOR, selector).click()

    def open_microphone(self):
        self.press("#sing")
        self.reaches("document.querySelector('#microphone').textContent.includes('is open')")


@contextmanager
def firefox(profile, desktop):
    """It plays on the desktop's sound server, and hears its microphone."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "Install Firefox, and put it on PATH as `firefox-esr` or `firefox`."
    profile.mkdir()
    preferences = OFFLINE | MICROPHONE_ALLOWED | {"marionette.port": 0}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    env = desktop.env | {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    line = [path, "--headless", "--window-size=640,700", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(line, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            browser = Firefox("127.0.0.1", int(until(lambda: port.exists() and port.read_text())), socket_timeout=60)
            browser.start_session()
            yield browser
        finally:
            process.kill()
