"""A voice for people's MIDI notes, which make no sound of their own."""

from collections.abc import Iterable

from ttaudio.hearing.heard import Message
from ttaudio.sound.synthesizer import Synthesizer
from ttaudio.sound.tone import Tone

NOTE_OFF, NOTE_ON = 0x80, 0x90
LONGEST = 8.0  # seconds, for a note that is never released
MOST_AT_ONCE = 16  # in one block; more is a flood
MEMBER = "keyboard"


class Keyboard:
    VOICES = 8

    def __init__(self, synthesizer: Synthesizer, patch: str, *, rate: int, stem: str) -> None:
        self._synthesizer, self._patch, self._rate, self._stem = synthesizer, patch, rate, stem

    def play(self, messages: Iterable[Message], earliest: int) -> None:
        struck = 0
        for time, data, _ in messages:
            if len(data) != 3 or data[0] & 0xF0 not in (NOTE_OFF, NOTE_ON) or not 12 <= data[1] <= 115:
                continue
            start = max(earliest, round(time * self._rate))
            if data[0] & 0xF0 == NOTE_OFF or not data[2]:
                self._synthesizer.release(start, MEMBER, data[1])
            elif (struck := struck + 1) <= MOST_AT_ONCE:
                strength = min(data[2] / 127, 1)
                self._synthesizer.play(
                    Tone(start, MEMBER, 0, self._patch, data[1], LONGEST, strength, (0, 0), 0, self._stem)
                )
