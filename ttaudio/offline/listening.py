"""Everything that is heard in a take, as events."""

from collections.abc import Iterable, Iterator
from math import ceil, inf

from ttaudio.events import Beat, Event, Record
from ttaudio.files.takes import Take
from ttaudio.hearing.ears import Ears, event_of
from ttaudio.hearing.heard import Heard
from ttaudio.percepts.playing import Playing
from ttaudio.settings.preset import People

RATE = 48_000
BLOCK = 480
NOTICE = 0.051  # the least warning of a beat, in seconds
REST_SECONDS = 8.0  # how long beats are logged after the last call


def hear_take(take: Take, people: People, speakers: Take | None = None) -> Iterator[Record]:
    """The `call`, `release`, `note`, `chord` and `beat` events, in the order in which they became known."""
    ears = Ears(RATE, people, channels=take.channels, speakers=speakers.channels if speakers else 0)
    log = _Log()
    # Audio stops with its last sample, so that a cut is not heard as a stroke. A MIDI file may end on a note.
    frames = ceil(take.duration * RATE - 1e-6) + (0 if take.channels else 1)
    for start in range(0, frames, BLOCK):
        block = min(BLOCK, frames - start)
        microphone, messages = take.read(block)
        now = (start + block) / RATE
        heard = ears.hear(now, microphone, speakers.read(block)[0] if speakers else None, messages)
        yield from (event.record() for event in (*log.hear(heard), *log.playing.news(now), log.beat(now)) if event)
    yield from (event.record() for event in log.hear(ears.finish()))


class _Log:
    def __init__(self) -> None:
        self.playing = Playing()
        self._beats = 0
        self._last_beat = self._last_call = -inf

    def hear(self, heard: Iterable[Heard]) -> Iterator[Event]:
        for each in heard:
            yield from self.playing.hear(each, learning=False)
            if each.kind == "call":
                self._last_call = each.time
            if event := event_of(each):
                yield event

    def beat(self, now: float) -> Beat | None:
        """A beat is announced in the last blocks that give notice enough, when most is known about it."""
        pulse = self.playing.follower.pulse(now) if now < self._last_call + REST_SECONDS else None
        if pulse is None or not self._last_beat + pulse.period / 2 < pulse.time <= now + NOTICE + 2 * BLOCK / RATE:
            return None
        # A call can move the beat to within the notice. It is then announced a little late, rather than lost.
        self._last_beat, self._beats = max(pulse.time, now + NOTICE), self._beats + 1
        return Beat(self._last_beat, now, self._beats - 1, 60 / pulse.period, pulse.place == 0, pulse.confidence)
