"""Everything that is heard in a take, as events."""

from collections.abc import Iterator
from math import ceil, inf
from typing import Any

from ttaudio.files.takes import Take
from ttaudio.hearing.ears import Ears, heard_event
from ttaudio.percepts.beat import BeatFollower, Pulse
from ttaudio.settings.preset import People

RATE = 48_000
BLOCK = 480
NOTICE = 0.051  # the least warning of a beat, in seconds
REST_SECONDS = 8.0  # how long beats are logged after the last call


def hear_take(take: Take, people: People, speakers: Take | None = None) -> Iterator[dict[str, Any]]:
    """The `call`, `release` and `beat` events, in the order in which they became known."""
    ears = Ears(RATE, people, channels=take.channels, speakers=speakers.channels if speakers else 0)
    follower = BeatFollower()
    sounding: set[str] = set()
    now, last_beat, last_call = 0.0, -inf, -inf
    # Audio stops with its last sample, so that a cut is not heard as a stroke. A MIDI file may end on a note.
    frames = ceil(take.duration * RATE - 1e-6) + (0 if take.channels else 1)
    for start in range(0, frames, BLOCK):
        block = min(BLOCK, frames - start)
        microphone, messages = take.read(block)
        now = (start + block) / RATE
        for heard in ears.hear(now, microphone, speakers.read(block)[0] if speakers else None, messages):
            follower.hear(heard)
            if heard.kind == "call":
                last_call = heard.time
                sounding.add(heard.member)
            else:
                sounding.discard(heard.member)
            if event := heard_event(heard):
                yield event
        pulse = follower.pulse(now + NOTICE) if now < last_call + REST_SECONDS else None
        # A beat is announced in the last blocks that give notice enough, when most is known about it.
        if pulse and last_beat + pulse.period / 2 < pulse.time <= now + NOTICE + 2 * BLOCK / RATE:
            last_beat = pulse.time
            yield _beat_event(pulse, now)
        elif late := pulse and _overtaken(pulse, now, last_beat):
            last_beat = late.time
            yield _beat_event(late, now)
    for member in sorted(sounding):
        yield {"type": "release", "time": round(take.duration, 6), "known_at": round(now, 6), "member": member}


def _overtaken(pulse: Pulse, now: float, last_beat: float) -> Pulse | None:
    """A call can move the next beat to within the notice. It is then announced a little late, rather than lost."""
    missed = pulse.time - pulse.period
    return pulse._replace(time=now + NOTICE) if missed > max(now, last_beat + pulse.period / 2) else None


def _beat_event(pulse: Pulse, now: float) -> dict[str, Any]:
    timing = {"time": round(pulse.time, 6), "known_at": round(now, 6)}
    return {"type": "beat", **timing, "tempo": round(60 / pulse.period, 2), "confidence": round(pulse.confidence, 2)}
