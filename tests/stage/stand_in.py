"""A performance with no engine, for the tests of the server."""

from types import SimpleNamespace

from ttaudio.controls import checked
from ttaudio.settings.library import load_preset

PENTATONIC = {"tempo": 100, "key": 2, "scale": "pentatonic", "home": 2.0, "steps": [0, 2, 4, 7, 9, 12]}


class StandIn:
    """Notes what is asked of it."""

    rate, plan = 48_000, SimpleNamespace(unattended=False)

    def __init__(self, preset="forest"):
        self.preset, self.preset_name = load_preset(preset), preset
        self.state = {"time": 0.0, "section": "", "controls": {}, "order": 0.0, "sounding": PENTATONIC}
        self.facts = {"sounding": True, "open": True, "speakerless": True, "problems": ["/home/secret is full"]}
        self.subscribers, self.listeners, self.asked = [], [], []

    def subscribe(self, callback):
        self.subscribers.append(callback)
        return lambda: self.subscribers.remove(callback)

    def listen(self, callback):
        self.listeners.append(callback)
        return lambda: self.listeners.remove(callback)

    def control(self, name, value, target):
        self.asked.append((name, checked(name, value)))

    def note(self, data, port):
        self.asked.append((tuple(data), port))

    def heard(self, port, fields):
        self.asked.append((fields, port))

    def status(self):
        return self.facts

    def pieces(self):
        return [self.preset_name]
