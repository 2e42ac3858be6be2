"""Everything that is heard in a take, as events."""

from collections.abc import Iterator
from math import ceil, inf
from typing import Any

from ttaudio.hearing.beat import BeatFollower
from ttaudio.hearing.ears import Ears, heard_event
from ttaudio.io.takes import Take
from ttaudio.settings.preset import People

RATE = 48_000
BLOCK = 480
NOTICE = 0.06  # a beat is announced in the last block that ends at least this long before it
TAIL = 0.5  # time for the last note to be released
CONFIDENT = 0.0
REST_SECONDS = 8.0  # how long beats go on after the last call


def hear_take(take: Take, people: People, speakers: Take | None = None) -> Iterator[dict[str, Any]]:
    """The `call`, `release` and `beat` events, in the order in which they became known."""
    ears = Ears(RATE, people, channels=take.channels, speakers=speakers.channels if speakers else 0)
    follower = BeatFollower()
    last_beat = last_call = -inf
    sounding: set[str] = set()
    now = 0.0
    for block in range(ceil((take.duration + TAIL) * RATE / BLOCK)):
        microphone, messages = take.read(BLOCK)
        played = speakers.read(BLOCK)[0] if speakers else None
        ears.muted = now >= take.duration  # the silence after a file is not part of it
        now = (block + 1) * BLOCK / RATE
        for heard in ears.hear(now, microphone, played, messages):
            follower.hear(heard)
            if event := heard_event(heard):
                if heard.kind == "call":
                    last_call = heard.time
                    sounding.add(heard.member)
                else:
                    sounding.discard(heard.member)
                yield event
        pulse = follower.pulse(now + NOTICE - BLOCK / RATE) if now < last_call + REST_SECONDS else None
        due = pulse and pulse.time <= min(now + NOTICE + BLOCK / RATE, take.duration)
        if pulse and due and pulse.confidence >= CONFIDENT and pulse.time > last_beat + pulse.period / 2:
            last_beat = pulse.time
            tempo, confidence = round(60 / pulse.period, 2), round(pulse.confidence, 2)
            yield {
                "type": "beat",
                "time": round(pulse.time, 6),
                "known_at": now,
                "tempo": tempo,
                "confidence": confidence,
            }
    for member in sorted(sounding):
        yield {"type": "release", "time": take.duration, "known_at": now, "member": member}
