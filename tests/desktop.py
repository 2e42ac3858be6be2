"""Real PipeWire and PulseAudio servers, private to a test, whose only cards are null sinks. `./test` unpacks them."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

from tests.jack import until

UNPACKED = Path(__file__).parents[1] / ".venv" / "servers" / "usr"
LIBRARIES = UNPACKED / "lib" / str(sysconfig.get_config_var("MULTIARCH"))
RATE = 48_000
STEREO = "front-left,front-right"
SURROUND = f"{STEREO},rear-left,rear-right,front-center,lfe,side-left,side-right"
PIPEWIRE = """
context.properties = {{ core.daemon = true core.name = pipewire-0 support.dbus = false
    default.clock.quantum = {quantum} default.clock.min-quantum = {quantum} }}
context.spa-libs = {{ audio.convert.* = audioconvert/libspa-audioconvert support.* = support/libspa-support }}
context.modules = [ {modules} ]
context.objects = [ {{ factory = spa-node-factory args = {{ factory.name = support.node.driver
    node.name = Dummy-Driver node.group = pipewire.dummy priority.driver = 20000 }} }} ]
"""
CLIENT_MODULES = "protocol-native", "client-node", "adapter", "metadata"
SERVER_MODULES = *CLIENT_MODULES, "spa-node-factory", "access", "link-factory", "session-manager"
PIPEWIRE_PULSE = """
context.properties = {{ support.dbus = false }}
context.spa-libs = {{ audio.convert.* = audioconvert/libspa-audioconvert support.* = support/libspa-support }}
context.modules = [ {modules} {{ name = libpipewire-module-protocol-pulse }} ]
pulse.properties = {{ server.address = [ "unix:native" ] pulse.min.quantum = {quantum}/48000 }}
"""
ALSA = """
pcm_type.pipewire.lib "{libraries}/alsa-lib/libasound_module_pcm_pipewire.so"
pcm.pipewire {{ type pipewire }}
pcm.default {{ type pipewire }}
"""


class Desktop:
    """Programs reach it through `env`. Leaving the `with` block ends all it started."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ttaudio-"))  # a socket's path must be short
        self._processes, self._cards = [], {}
        self.variables = {
            "XDG_RUNTIME_DIR": str(self.folder),
            "PULSE_SERVER": f"unix:{self.folder}/pulse/native",
            "DBUS_SESSION_BUS_ADDRESS": "unix:path=/nonexistent",
            "JACK_DEFAULT_SERVER": "ttaudio-none",
            "JACK_NO_START_SERVER": "1",
            "ALSA_CONFIG_PATH": str(Path(__file__).with_name("no-alsa.conf")),
        }

    def __enter__(self):
        try:
            self.start()
            until(lambda: self.pactl("info"))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            process.kill()
            process.wait()
        shutil.rmtree(self.folder)

    @property
    def env(self):
        return os.environ | self.variables

    def client(self, *words, variables=None, **options):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self._processes.append(
            subprocess.Popen(list(map(str, words)), env=self.env | (variables or {}), **quiet | options)
        )
        return self._processes[-1]

    def pactl(self, *words):
        return subprocess.run(["pactl", *words], env=self.env, capture_output=True, text=True, timeout=20).stdout

    def plug(self, name, description, layout=STEREO):
        """A card, whose monitor is a microphone that hears it."""
        self._cards[name] = self.pactl(
            *("load-module", "module-null-sink", f"sink_name={name}", f"rate={RATE}", "format=float32le"),
            *(f"channels={layout.count(',') + 1}", f"channel_map={layout}", *self.card_options),
            f"sink_properties='device.description=\"{description}\"'",
        ).strip()
        until(lambda: f"{name}.monitor" in self.pactl("list", "short", "sources"))

    def unplug(self, name):
        self.pactl("unload-module", self._cards.pop(name))

    def record(self, name, seconds, layout=STEREO):
        """What a card plays, in its own order of channels."""
        channels = layout.count(",") + 1
        recorder = self.client("parec", "-d", f"{name}.monitor", *_raw(layout), stdout=subprocess.PIPE)
        with recorder.stdout:
            data = recorder.stdout.read(round(seconds * RATE) * channels * 4)
        recorder.kill()
        return np.frombuffer(data, np.float32).reshape(-1, channels)

    def play(self, name, sound, layout=STEREO):
        sound.astype(np.float32).tofile(path := self.folder / f"{name}.raw")
        return self.client("pacat", "-d", name, *_raw(layout), path)


def _raw(layout):
    channels = f"--channels={layout.count(',') + 1}", f"--channel-map={layout}"
    return "--raw", "--format=float32le", f"--rate={RATE}", "--latency-msec=100", *channels


class PulseAudio(Desktop):
    card_options = ("norewinds=1",)  # otherwise an idle null sink sleeps for 2 s

    def start(self):
        (modules,) = UNPACKED.glob("lib/**/pulse*/modules")
        libraries = {"LD_LIBRARY_PATH": f"{LIBRARIES / 'pulseaudio'}:{modules}", "HOME": str(self.folder)}
        words = "-n", "--exit-idle-time=-1", "--realtime=no", "--high-priority=no", f"--dl-search-path={modules}"
        self.client(
            UNPACKED / "bin/pulseaudio",
            *words,
            "-L",
            "module-native-protocol-unix auth-anonymous=1",
            variables=libraries,
        )


class PipeWire(Desktop):
    """With WirePlumber's own routing, but none of its hardware. The quantum is that of a virtual machine."""

    card_options = ()

    def __init__(self, quantum=1024):
        super().__init__()
        self._quantum = quantum
        self.variables["PIPEWIRE_CONFIG_DIR"] = str(self.folder / "pipewire")
        alsa = self.folder / "alsa.conf"
        alsa.write_text(ALSA.format(libraries=LIBRARIES))
        self.through_alsa = {"ALSA_CONFIG_PATH": str(alsa), "PULSE_SERVER": "unix:/nonexistent"}
        self.through_jack = {"LD_LIBRARY_PATH": str(LIBRARIES / "pipewire-0.3/jack"), "JACK_DEFAULT_SERVER": "default"}

    def start(self):
        settings = shutil.copytree(UNPACKED / "share/pipewire", self.folder / "pipewire")
        for name, text, modules in ("pipewire", PIPEWIRE, SERVER_MODULES), ("pulse", PIPEWIRE_PULSE, CLIENT_MODULES):
            loaded = " ".join(f"{{ name = libpipewire-module-{module} }}" for module in modules)
            (settings / f"{name}.conf").write_text(text.format(quantum=self._quantum, modules=loaded))
        routing = shutil.copytree(UNPACKED / "share/wireplumber", self.folder / "wireplumber")
        (routing / "main.lua.d/90-enable-all.lua").write_text('load_module("metadata")\ndevice_defaults.enable()\n')
        (routing / "bluetooth.lua.d/90-enable-all.lua").write_text("")
        self.client(UNPACKED / "bin/pipewire")
        until((self.folder / "pipewire-0").exists)
        folders = dict.fromkeys(("WIREPLUMBER_CONFIG_DIR", "WIREPLUMBER_DATA_DIR", "XDG_STATE_HOME"), str(routing))
        self.client(UNPACKED / "bin/wireplumber", variables=folders)
        self.client(UNPACKED / "bin/pipewire", "-c", "pulse.conf")
