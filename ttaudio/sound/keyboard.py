"""A voice for people's MIDI notes, which make no sound of their own."""

from collections.abc import Iterable

from ttaudio.hearing.heard import Message
from ttaudio.hearing.keys import Keys
from ttaudio.sound.agenda import Agenda
from ttaudio.sound.tone import Tone

LONGEST = 8.0  # seconds, for a note that is never released
LOWEST, HIGHEST = 12, 115
MOST_AT_ONCE = 16  # in one block; more is a flood
MEMBER = "keyboard"


class Keyboard:
    VOICES = 8

    def __init__(self, synthesizer: Agenda, patch: str, *, rate: int, stem: str) -> None:
        self._synthesizer, self._patch, self._rate, self._stem = synthesizer, patch, rate, stem
        self._keys = Keys()
        self._pitches: dict[tuple[int, int], float] = {}  # what each channel's keys sound, with their bend

    def play(self, messages: Iterable[Message], earliest: int) -> None:
        struck = 0
        for message in messages:
            start = max(earliest, round(message.time * self._rate))
            for what, channel, key, bent, strength in self._keys.read(message):
                if what in ("down", "damped") and (channel, key) in self._pitches:
                    self._synthesizer.release(start, MEMBER, self._pitches.pop((channel, key)))
                pitch = key if bent is None else bent
                if what == "down" and LOWEST <= pitch <= HIGHEST and (struck := struck + 1) <= MOST_AT_ONCE:
                    self._pitches[channel, key] = pitch
                    self._synthesizer.play(
                        Tone(start, MEMBER, 0, self._patch, pitch, LONGEST, strength, (0, 0), 0, self._stem)
                    )
