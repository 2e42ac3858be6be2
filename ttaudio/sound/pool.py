"""The fixed pool of voices: who gets which, how loud, and what gives way when they run out."""

import itertools
import math
import weakref
from collections import Counter
from collections.abc import Collection
from operator import attrgetter
from random import Random

from ttaudio.errors import UserError
from ttaudio.sound.parts import Call
from ttaudio.sound.patches import blaming, find_patch
from ttaudio.sound.sampler import PREFIX, SampledVoice
from ttaudio.sound.sounding import Sounding
from ttaudio.sound.space import Panner
from ttaudio.sound.studio import Studio
from ttaudio.sound.tone import LONGEST_CALL, Tone
from ttaudio.sound.voices import Player, Voice

VOICES_PER_MEMBER, FEWEST_VOICES, MOST_VOICES = 3, 12, 32  # for each patch
USUAL_STRENGTH, USUAL_GAIN = 0.6, 0.172  # three such calls a second come to -20 LUFS
STRENGTH_DB = 18  # from strength 0 to 1
DRIFT_CENTS = 1.5
SHORTEST_FADE, LAST_FADE, STEAL_FADE = 0.002, 0.06, 0.008


class Pool:
    def __init__(self, studio: Studio, calls_before: int = 0) -> None:
        """A call's dice depend only on the seed and its place among all calls, whichever pool plays it."""
        rate, voices, samples, folders = studio.rate, studio.voices, studio.samples, studio.patch_folders
        self._rate, self._panner = rate, Panner(studio.space)
        self._last_fade, self._steal_fade = self.fade_samples(LAST_FADE), self.fade_samples(STEAL_FADE)
        self._chance, self._seeds = Random(), itertools.count((int(studio.seed) << 64) + calls_before)
        self._instruments = {PREFIX + choir: (instrument, Counter[float]()) for choir, instrument in samples.items()}
        self._paths = {name: find_patch(name, folders) for name in voices if name not in self._instruments}
        player = Player(rate, int(studio.seed) + calls_before)
        sizes = {name: min(max(VOICES_PER_MEMBER * n, FEWEST_VOICES), MOST_VOICES) for name, n in voices.items()}
        self._unused: dict[str, list[Voice | SampledVoice]] = {
            name: [*player.voices(self._paths[name], size)]
            if name in self._paths
            else [SampledVoice(rate) for _ in range(size)]
            for name, size in sizes.items()
        }
        self._latest: dict[str, list[Sounding]] = {name: [] for name in sizes}  # each used voice's last call
        # Held from outside, pyo's objects are never part of a collected cycle, which would free them in a fatal order.
        weakref.finalize(self, list.clear, [voice for unused in self._unused.values() for voice in unused])
        self.sounding: list[Sounding] = []
        self.problems: dict[str, str] = {}

    def play(self, start: int, tone: Tone) -> None:
        self._chance.seed(next(self._seeds))
        if not math.isfinite(tone.pitch + tone.strength + tone.level + sum(tone.place)) or not tone.duration >= 0:
            return
        strength = min(max(float(tone.strength), 0.0), 1.0)
        pitch = min(max(float(tone.pitch), 0), 135) + self._chance.uniform(-DRIFT_CENTS, DRIFT_CENTS) / 100
        seconds = min(float(tone.duration), LONGEST_CALL)
        call = Call(440 * 2 ** ((pitch - 69) / 12), seconds, strength, int(tone.number), self._chance)
        voice = self._take_voice(tone.patch, start)
        try:
            if isinstance(voice, SampledVoice):
                instrument, turns = self._instruments[tone.patch]
                attack, lasts, release = voice.start(instrument.take(pitch, turns), pitch)
            else:
                with blaming(self._paths[tone.patch]):
                    attack, lasts, release = voice.start(call)
        except UserError as error:
            self.problems[tone.patch] = str(error)
            self._unused[tone.patch].append(voice)
            return
        gain = USUAL_GAIN * 10 ** (min(STRENGTH_DB * (strength - USUAL_STRENGTH) + tone.level, 60) / 20)
        polarity = self._chance.choice((-1, 1))  # every blow pushes the same way, which would add up to DC
        gains = polarity * gain * self._panner.gains(tone.place, tone.number)
        dies = start + round(min(lasts, LONGEST_CALL) * self._rate)
        sounding = Sounding(tone, voice, start, dies + self._last_fade, self.fade_samples(attack), gains)
        sounding.fade(dies, self._last_fade)
        if release is not None:
            sounding.release = self.fade_samples(release)
            sounding.fade(start + round(max(seconds, attack, SHORTEST_FADE) * self._rate), sounding.release)
        self._latest[tone.patch].append(sounding)
        self.sounding.append(sounding)

    def _take_voice(self, patch: str, now: int) -> Voice | SampledVoice:
        """A free voice, or else the one nearest its end."""
        if self._unused[patch]:
            return self._unused[patch].pop()
        latest = self._latest[patch]
        latest.remove(before := min(latest, key=attrgetter("end")))
        self._inspect(before)
        before.give_up_voice(now, self._steal_fade)
        return before.voice

    def damp(self, start: int, members: Collection[str] | None, seconds: float) -> None:
        """None is everybody."""
        for call in self.sounding:
            if members is None or call.tone.member in members:
                call.fade(start, self.fade_samples(seconds))

    def release(self, start: int, member: str, pitch: float) -> None:
        for call in self.sounding:
            if call.release and call.tone.member == member and math.isclose(call.tone.pitch, pitch, abs_tol=0.01):
                call.fade(max(start, call.start + 1), call.release)

    def due(self, begin: int) -> list[Sounding]:
        """The calls with samples left at `begin`. The others are forgotten."""
        if ended := [call for call in self.sounding if call.end <= begin or call.end <= call.start]:
            for call in ended:
                self._inspect(call)
                self.sounding.remove(call)
        return self.sounding

    def fade_samples(self, seconds: float) -> int:
        """Whole milliseconds, so that few curves are ever needed."""
        return round(round(1000 * max(seconds, SHORTEST_FADE)) * self._rate / 1000)

    def _inspect(self, call: Sounding) -> None:
        if call.voice.wild:
            path = self._paths[call.tone.patch]
            self.problems[call.tone.patch] = (
                f"{path} gave NaN or a huge level, so its call was silenced. Mend the patch."
            )
