"""One block of input in; one block of sound and its events out. The only clock is the count of samples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from ttaudio.controls import checked
from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.hearing.ears import Ears
from ttaudio.hearing.heard import Message
from ttaudio.music.attention import OVERHEARING_LAG
from ttaudio.music.band import Band, Material
from ttaudio.music.ending import Ending
from ttaudio.music.memory import Part, assembled
from ttaudio.music.voicing import Damp, patch_of
from ttaudio.settings.library import user_folder
from ttaudio.settings.preset import Preset
from ttaudio.settings.revision import Revision
from ttaudio.settings.standing import Standing
from ttaudio.settings.venue import Venue, load_venue
from ttaudio.sound.agenda import Agenda, Order
from ttaudio.sound.keyboard import Keyboard
from ttaudio.sound.sampler import Instrument
from ttaudio.sound.studio import Studio
from ttaudio.turns.learner import MakeLearner

SPARE_VOICES = 4  # for agents added while playing
VOLUME_GLIDE = 0.03
PEOPLE_STEM = "people"


@dataclass(frozen=True)
class Setup:
    rate: int = 48_000
    block: int = 256
    seed: int = 0
    duration: float | None = None  # with one, the piece has an ending
    brief_ending: bool = False  # so that a person's take is answered to its end
    learning: bool = True
    inputs: int = 0  # microphone channels
    echo: int = 0  # channels of `speakers`; with none, there is no echo removal
    venue: Venue = field(default_factory=lambda: load_venue(None))
    patch_folders: tuple[Path, ...] = ()
    sound: bool = True  # without it the engine can only `decide`
    stems: bool = False
    samples: Mapping[str, Instrument] = field(default_factory=dict)  # by choir
    material: Material = field(default_factory=dict)
    learner: MakeLearner | None = None  # in place of the preset's


class Engine:
    def __init__(self, preset: Preset, setup: Setup, memory: dict[str, Any] | None = None) -> None:
        self.preset, self.setup = preset, setup
        self.position = 0
        acoustic = preset.learning.identification == "acoustic"
        if acoustic and setup.block > OVERHEARING_LAG * setup.rate:
            raise UserError(f"Acoustic identification needs shorter blocks than {setup.block}. Try --block 256.")
        self._agenda = Agenda()
        if setup.sound:
            from ttaudio.sound.synthesizer import Synthesizer  # it brings in pyo

            self._agenda = self._synthesizer = Synthesizer(studio_for(preset, setup))
        self._ears = Ears(setup.rate, preset.people, channels=setup.inputs, speakers=setup.echo)
        self._own_mix = None
        if acoustic:
            from ttaudio.hearing.own_mix import OwnMix  # other pieces start faster without the detectors

            self._own_mix = OwnMix(setup.rate)
        voice = preset.people.voice
        self._keyboard = Keyboard(self._agenda, voice, rate=setup.rate, stem=PEOPLE_STEM) if voice else None
        ending = Ending.before(setup.duration, brief=setup.brief_ending) if setup.duration else None
        self._band = Band(
            preset,
            rate=setup.rate,
            seed=setup.seed,
            ending=ending,
            round_trip=setup.venue.round_trip,
            learning=setup.learning,
            learner=setup.learner,
            material=setup.material,
        )
        self._desk = self._band.desk
        self._volume, self._fade = 0.0, 1.0
        self.last_sample: int | None = None  # known once the last fade has begun
        if memory:
            self._recall(memory)
        self._obey(glide=0)

    @property
    def now(self) -> float:
        return self.position / self.setup.rate

    @property
    def finished(self) -> bool:
        return self.last_sample is not None and self.position >= self.last_sample

    @property
    def stems(self) -> dict[str, np.ndarray]:
        return self._synthesizer.stems

    @property
    def problems(self) -> list[str]:
        """A sentence for each patch that has failed while playing."""
        return self._synthesizer.problems

    def process(
        self,
        microphone: np.ndarray | None = None,
        speakers: np.ndarray | None = None,
        messages: Sequence[Message] = (),
        *,
        add: np.ndarray | None = None,
    ) -> tuple[np.ndarray, list[Record]]:
        """One block. `speakers` is what the loudspeakers played while the microphone heard; `add` joins the mix.

        The sound, of shape (block, channels), is valid until the next call.
        """
        self._advance(microphone, speakers, messages)
        sound = self._synthesizer.render(add)
        if self._own_mix:
            self._band.overhear(self._own_mix.hear(self._synthesizer.dry))
        return sound, self._events()

    def decide(
        self, microphone: np.ndarray | None = None, speakers: np.ndarray | None = None, messages: Sequence[Message] = ()
    ) -> tuple[list[Order], list[Record]]:
        """The same block with no sound, but with what a synthesizer would be asked to do in it."""
        self._advance(microphone, speakers, messages)
        return self._agenda.advance(self.setup.block), self._events()

    def _advance(self, microphone: np.ndarray | None, speakers: np.ndarray | None, messages: Sequence[Message]) -> None:
        band, rate = self._band, self.setup.rate
        until = (self.position + self.setup.block) / rate
        heard = self._ears.hear(until, microphone, speakers, messages)
        if messages and self._keyboard:
            self._keyboard.play(messages, self.position)
        band.advance(until, heard)
        self._pass_on_sounds()
        ending = band.conductor.form.ending
        if ending and self.last_sample is None and until > ending.fade_from:
            self._close_between(max(self.position, ceil(ending.fade_from * rate)), round(ending.end * rate))
        self.position += self.setup.block

    def _events(self) -> list[Record]:
        band = self._band
        if not band.events:
            return []
        events = sorted((event.record() for event in band.events), key=lambda event: event["known_at"])
        band.events.clear()
        if any(event["type"] == "call" and event["human"] for event in events):
            band.keep_only(self._ears.members)
        return events

    def control(self, name: str, value: float | str | None = None, target: str | None = None) -> None:
        self._desk.work(self.now, name, value, target)
        self._obey()
        if name == "panic":
            self._pass_on_sounds()
            self._agenda.hush()

    def restore(self, standing: Standing) -> None:
        self._desk.restore(self.now, standing)
        self._obey()

    def revise(self, revision: Revision) -> None:
        self._desk.revise(self.now, revision)
        self._obey()

    def sync(self, *, beat: float, time: float, tempo: float) -> None:
        """An outside clock is at `beat`, counted from a bar line, at this time on the stream's clock."""
        self._band.clock.sync(beat, time, checked("tempo", tempo) or 0)

    def sent(self, message: Message) -> None:
        """Our own MIDI out, so that a synth's echo of it is not taken for a person."""
        self._ears.sent(message)

    def fade(self, gain: float, seconds: float) -> None:
        """A gain from 0 to 1, apart from the volume control."""
        self._fade = gain
        if self.last_sample is None:
            self._agenda.ramp(self.position, gain * 10 ** (self._volume / 20), seconds)

    def fade_out(self, seconds: float) -> None:
        last = self.position + ceil(seconds * self.setup.rate)
        if self.last_sample is None or last < self.last_sample:
            self._close_between(self.position, last)

    def state(self) -> dict[str, Any]:
        heard = {"level": self._ears.level, "pitch": self._ears.pitch}
        return {
            "time": self.now,
            "controls": self._desk.values(),
            "input": heard,
            "players": self._ears.players,
            **self._desk.state(),
        }

    def relay(self, port: str, fields: dict[str, Any]) -> None:
        """What was heard elsewhere, such as through a browser's microphone."""
        self._ears.relay(port, fields)

    def memory(self) -> dict[str, Any]:
        """Everything learned. What a recalled memory held for other presets is kept."""
        return assembled(self.memory_parts())

    def memory_parts(self) -> Iterator[Part]:
        """The same, in pieces that are each quick to make. Blocks may be played between them."""
        yield from self._band.memory.parts()
        yield ("people",), self._ears.memory()

    def close(self) -> None:
        if self.setup.sound:
            self._synthesizer.close()

    def _pass_on_sounds(self) -> None:
        for sound in self._band.voicing.sounds:
            if isinstance(sound, Damp):
                self._agenda.damp(*sound)
            else:
                self._agenda.play(sound)
        self._band.voicing.sounds.clear()

    def _obey(self, glide: float = VOLUME_GLIDE) -> None:
        """The desk holds every control; these few act outside the band."""
        values = self._desk.for_engine
        self._ears.muted, self._ears.sensitivity = bool(values["input_mute"]), values["sensitivity"]
        if values["volume"] != self._volume:
            self._volume = values["volume"]
            self.fade(self._fade, glide)

    def _close_between(self, first: int, last: int) -> None:
        self.last_sample = last
        self._agenda.ramp(first, 0.0, max(1, last - first) / self.setup.rate)

    def _recall(self, memory: dict[str, Any]) -> None:
        try:
            self._ears.recall(memory["people"], known=[*memory.get("pauses", {}), *memory.get("partners", {})])
            self._band.memory.recall(memory)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            self.close()
            raise UserError(f"The memory is damaged ({error!r:.80}). Move it away to start afresh.") from error


def studio_for(preset: Preset, setup: Setup) -> Studio:
    voices: dict[str, int] = {}
    for name, choir in preset.choirs.items():
        patch = patch_of(name, choir)
        voices[patch] = voices.get(patch, 0 if voices else SPARE_VOICES) + choir.agents
    if voice := preset.people.voice:
        voices[voice] = voices.get(voice, 0) + Keyboard.VOICES
    stems = dict.fromkeys([*preset.choirs, *([PEOPLE_STEM] if voice else [])])
    return Studio(
        rate=setup.rate,
        block=setup.block,
        voices=voices,
        room=preset.room,
        space=setup.venue.space,
        ceiling=setup.venue.ceiling,
        seed=setup.seed,
        patch_folders=(user_folder("patches"), *setup.patch_folders),
        stems=list(stems) if setup.stems else (),
        samples=setup.samples,
    )
