"""`duet`'s replies to real soloists, beside those of a plain variable-order Markov continuator."""

from collections import defaultdict
from itertools import pairwise
from random import Random

import numpy as np

from benchmarks._solos import answered, replies, solos, traded
from ttaudio.settings.library import load_preset

ORDER, STEP = 3, 0.13
REPEATS = 20


def continued(played, rng):
    """The peer. It learns (interval, length) and goes on from the end of each phrase, for as many notes."""
    following = defaultdict(list)
    for phrase in played:
        moves = [(b[2] - a[2], max(1, round((b[0] - a[0]) / STEP))) for a, b in pairwise(phrase)]
        for i, move in enumerate(moves):
            for order in range(min(i, ORDER) + 1):
                following[tuple(moves[i - order : i])].append(move)
        reply = [(phrase[-1][2], 1)]
        for _ in range(min(len(phrase), 32) if following else 0):
            contexts = (tuple(moves[len(moves) - order :]) for order in range(min(len(moves), ORDER), -1, -1))
            moves.append(rng.choice(following[next(context for context in contexts if context in following)]))
            reply.append((reply[-1][0] + moves[-1][0], moves[-1][1]))
        yield reply[1:]


def ours(played, seed):
    for reply in replies(played, answered(played, seed=seed)):
        times = [call["time"] for call in reply]
        yield list(
            zip(
                (round(call["pitch"]) for call in reply),
                np.round(np.diff(times, append=times[-1:]) / STEP),
                strict=True,
            )
        )


def runs(keys, length):
    """Of intervals, in any octave."""
    steps = (np.diff(keys) % 12).tolist()
    return set(zip(*(steps[i:] for i in range(length - 1)), strict=False))


def judged(played, answers):
    low, high = load_preset("duet").choirs["answer"].pitches
    heard, fours, fives = [], set(), set()
    for phrase, answer in zip(played, answers, strict=True):
        theirs, keys = [key for _, _, key in phrase], [key for key, _ in answer]
        heard, fours, latest = heard + theirs, fours | runs(theirs, 4), runs(theirs, 5)
        counts = np.bincount(np.array(heard[-40:]) % 12, minlength=12)
        if len(keys) >= 6:
            yield {
                "four-note figures that are the soloist's": len(runs(keys, 4) & fours) / len(runs(keys, 4)),
                "replies that take up the phrase": bool(runs(keys[:6], 3) & runs(theirs, 3)),
                "replies that recall an earlier phrase": bool(runs(keys, 5) & (fives - latest)),
                "replies that are copies": len(runs(keys, 5) & latest) > 0.7 * len(runs(keys, 5)),
                "notes that the soloist has lately played": np.mean(counts[np.array(keys) % 12] > 0),
                "replies that end on one of their three commonest": counts[keys[-1] % 12] >= np.sort(counts)[-3],
                "calls inside the register": np.mean([low <= key <= high for key in keys]),
                "leaps of over a sixth": np.mean(abs(np.diff(keys)) > 9),
            }
        fives |= latest


def run(options, *, tuning=False):
    if not options.recordings:
        yield "This needs --recordings."
        return
    takes = list(solos(options.recordings, tuning=tuning))[: 3 if options.quick else None]
    rng = np.random.default_rng(0)
    spaced = [traded(take, rng) for take in takes]
    again = [traded([next(p for p in take if len(p) >= 7)[:10]] * REPEATS, rng) for take in takes]
    for name, player in {"ttaudio": ours, "continuator": lambda played, seed: continued(played, Random(seed))}.items():
        rows = [row for seed, played in enumerate(spaced) for row in judged(played, player(played, seed))]
        yield f"{name}, {len(rows)} replies to {len(takes)} soloists:"
        yield from (f"  {measure}: {np.mean([row[measure] for row in rows]):.0%}" for measure in rows[0])
        answers = [list(player(played, seed)) for seed, played in enumerate(again)]
        tunes, rhythms = (np.median([len({tuple(n[i] for n in a) for a in each}) for each in answers]) for i in (0, 1))
        yield f"  one phrase played {REPEATS} times: {tunes:.0f} tunes and {rhythms:.0f} rhythms"
