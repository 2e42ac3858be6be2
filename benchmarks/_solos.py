"""Real soloists, phrase by phrase. The design was tuned on the even-numbered takes, so figures come from the odd."""

import json

import mido
import numpy as np

from tests.rehearsal import Rehearsal


def solos(recordings, *, tuning=False):
    """For each take, its labelled phrases as lists of (start, end, key)."""
    for path in sorted(recordings.glob("players/solos/*.mid"))[not tuning :: 2]:
        notes, down, now = [], {}, 0.0
        for message in mido.MidiFile(path):
            now += message.time
            if message.type == "note_on" and message.velocity:
                down[message.note] = now
            elif message.type in ("note_on", "note_off") and message.note in down:
                notes.append((down.pop(message.note), now, message.note))
        spans = json.loads(path.with_suffix(".json").read_text())["phrases"]
        phrases = ([note for note in sorted(notes) if start - 0.01 <= note[0] < end] for start, end in spans)
        yield [phrase for phrase in phrases if phrase]


def traded(phrases, rng):
    """As a soloist who is trading would play them: after each, a rest of about its own length, from 2 to 7 s."""
    now, played = 2.0, []
    for phrase in phrases:
        shift = now - phrase[0][0]
        played.append([(start + shift, end + shift, key) for start, end, key in phrase])
        now = played[-1][-1][1] + np.clip(phrase[-1][1] - phrase[0][0] + 1, 2, 6) * rng.uniform(1, 1.15)
    return played


def answered(played, *settings, **options):
    return Rehearsal("duet", *settings, **options).play(played[-1][-1][1] + 5, [note for one in played for note in one])


def replies(played, duet):
    """The calls of the reply to each phrase."""
    calls, starts = duet.calls(choir="answer"), [phrase[0][0] for phrase in played[1:]]
    spans = zip((phrase[-1][1] for phrase in played), [*starts, np.inf], strict=True)
    return [[call for call in calls if start < call["time"] < end and "origin" in call] for start, end in spans]
