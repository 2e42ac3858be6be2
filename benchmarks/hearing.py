"""The listener against stock aubio and SwiftF0 on the same signals: errors, delay, false calls, echo, and cost."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import aubio
import mir_eval
import numpy as np
import soundfile
import soxr

from benchmarks._microphone import (
    INSTRUMENTS,
    RATE,
    automatic_gain,
    clap,
    note,
    rms,
    room,
    scene,
    strum,
    through,
    with_hiss,
)
from ttaudio.hearing.listener import Listener

BLOCK = 256
EARLIEST, LATEST = -0.05, 0.15  # a note counts if its pitch is known, to 50 cents, this long after it begins
PROMPT, SETTLED_SHIFT = (
    0.3,
    0.03,
)  # a settled note is known so soon after its end, and begins 80 ms early to 120 ms late
CHORDS = [
    (43, 47, 50, 55, 59, 67),
    (45, 52, 57, 61, 64),
    (50, 57, 62, 65),
    (47, 54, 59, 63, 66),
    (55, 60, 64),
    (52, 67, 71),
]
LEAD_IN = 0.05  # of each recorded note and stroke
HELD_OUT = "alto_sax", "marimba", "pjs032", "pjs051", "pjs093"  # no constant of the listener was fitted to these

Sample = tuple[np.ndarray, float]  # a sound and its pitch
Take = tuple[np.ndarray, np.ndarray]  # audio, and rows of onset and pitch


def load(path: Path) -> np.ndarray:
    audio, rate = soundfile.read(path, always_2d=True)
    return soxr.resample(audio.mean(axis=1), rate, RATE)


def blocks(audio: np.ndarray) -> np.ndarray:
    return audio[: len(audio) // BLOCK * BLOCK].astype(np.float32).reshape(-1, BLOCK, *audio.shape[1:])


def performed(samples: Sequence[Sample], rng: np.random.Generator, lead_in: float = 0, start: float = 1) -> Take:
    """In a random order, at random lengths, levels and spacings."""
    sounds, truth = [], []
    for index in rng.permutation(len(samples)):
        sound, pitch = samples[index]
        sound = sound[: round(rng.uniform(0.3, 0.9) * RATE)] * 10 ** rng.uniform(-0.6, 0)
        sounds.append((start, sound * np.minimum(1, np.arange(len(sound), 0, -1) / (0.04 * RATE))))
        truth.append((start + lead_in, pitch))
        start += len(sound) / RATE + rng.uniform(0.1, 0.4)
    return scene(start, sounds), np.array(truth)


def our_calls(audio: np.ndarray, played: np.ndarray | None = None) -> list:
    listener = Listener(RATE, 1, speakers=0 if played is None else played.shape[1])
    return [heard for heard in listener.hear(audio[:, None], played) if heard.kind == "call"]


def our_settled(audio: np.ndarray) -> list:
    listener = Listener(RATE, 1)
    notes = (heard for heard in listener.hear(audio[:, None]) + listener.finish() if heard.kind == "note")
    return [note for note in notes if note.known_at <= note.time + note.duration + PROMPT]


def our_notes(audio: np.ndarray, played: np.ndarray | None = None) -> list[tuple[float, float]]:
    return [(call.known_at, call.pitch or 0) for call in our_calls(audio, played)]


def aubio_notes(audio: np.ndarray) -> list[tuple[float, float]]:
    detect = aubio.notes("default", 2 * BLOCK, BLOCK, RATE)
    found = ((count * BLOCK / RATE, float(detect(block)[0])) for count, block in enumerate(blocks(audio), 1))
    return [(known, pitch) for known, pitch in found if pitch]


def aubio_onsets(audio: np.ndarray) -> list[float]:
    detect = aubio.onset("specflux", 4 * BLOCK, BLOCK, RATE)
    return [onset for block in blocks(audio) if detect(block)[0] and (onset := detect.get_last_s()) > 0.1]


def score(takes: Sequence[Take], hear) -> tuple[float, float]:
    """The F-measure, and the median delay in ms."""
    delays, total = [], 0
    for audio, truth in takes:
        found = hear(with_hiss(audio))
        total += len(found) + len(truth)
        for onset, key in truth:
            right = (each for each in found if EARLIEST <= each[0] - onset <= LATEST and abs(each[1] - key) <= 0.5)
            if match := next(right, None):
                found.remove(match)
                delays.append(match[0] - onset)
    return 2 * len(delays) / total, 1000 * float(np.median(delays or [np.nan]))


def notes_line(name: str, takes: Sequence[Take]) -> str:
    (ours, delay), (peer, peer_delay) = score(takes, our_notes), score(takes, aubio_notes)
    return (
        f"{name} ({sum(len(truth) for _, truth in takes)} notes): F {ours:.2f} in {delay:.0f} ms, "
        f"aubio {peer:.2f} in {peer_delay:.0f} ms; {(1 - ours) / max(1 - peer, 1e-9):.2f} of its errors"
    )


def melodies_line(name: str, takes: Sequence[Take]) -> str:
    import swift_f0  # it is slow to import, and only recordings need it

    detector = swift_f0.SwiftF0(threads=1)
    listeners = (
        lambda audio: [(note.time, note.pitch or 0) for note in our_settled(audio)],
        lambda audio: [(call.time, call.pitch or 0) for call in our_calls(audio)],
        lambda audio: [
            (note.start, 69 + 12 * np.log2(note.pitch_hz / 440))
            for note in swift_f0.segment_notes(detector.detect(audio, RATE))
        ],
    )
    early = [(audio, truth - [SETTLED_SHIFT, 0]) for audio, truth in takes]
    ours, calls, peer = (score(early, hear)[0] for hear in listeners)
    return (
        f"{name} ({sum(len(truth) for _, truth in takes)} notes): F {ours:.2f}, calls {calls:.2f}, SwiftF0 {peer:.2f}"
    )


def strums_line(name: str, samples: dict[int, np.ndarray]) -> str:
    """Each string is the nearest recorded note, retuned."""
    lone = tops = 0
    trials = [(np.add(chord, shift), gap) for chord in CHORDS for shift, gap in ((0, 0.02), (2, 0.005), (5, 0.012))]
    for keys, gap in trials:
        nearest = [min(samples, key=lambda root, key=key: abs(root - key)) for key in keys]
        strings = [
            soxr.resample(samples[a], RATE, RATE * 2 ** ((a - b) / 12)) for a, b in zip(nearest, keys, strict=True)
        ]
        notes = our_settled(with_hiss(scene(2.5, [(0.5 + gap * n, string / 3) for n, string in enumerate(strings)])))
        lone += len(notes) == 1
        tops += bool(notes) and abs((notes[0].pitch or 0) - keys[-1]) < 0.5
    return f"{name}: {lone} of {len(trials)} are one note, and {tops} have the right top pitch"


def musical_line(name: str, sounds: Sequence[np.ndarray]) -> str:
    notes = [note for sound in sounds for note in our_settled(with_hiss(sound)) if note.pitch]
    return f"{name}: {sum(note.musical for note in notes)} of {len(notes)} notes taken for music"


def visits_line(name: str, noises: Sequence[np.ndarray], visitors: Sequence[np.ndarray], recovery: float = 0) -> str:
    """Somebody comes every 80 s, 20 dB over the noise. As in a piece, they have left after 30 s unheard."""
    counted, delays, starts = 0, [], 60 + 80 * np.arange(len(visitors))
    for noise in noises:
        bed = np.resize(np.r_[noise, noise[::-1]], (starts[-1] + 20) * RATE) * 0.004 / rms(noise)
        audio = bed + scene(len(bed) / RATE, zip(starts, (0.04 * each / rms(each) for each in visitors), strict=True))
        heard = Listener(RATE, 1).hear((automatic_gain(audio, recovery) if recovery else audio)[:, None])
        times = np.array([each.known_at for each in heard if each.kind in ("call", "note") and each.visit])
        counted += np.sum(np.diff(times, prepend=-np.inf) > 30)
        delays += [min(times[times >= start], default=np.inf) - start for start in starts]
    return f"{name}: {counted} visits counted of {len(delays)}, the slowest after {max(delays):.1f} s"


def instruments(name: str, take: Take, responses: dict[str, np.ndarray]) -> Iterator[str]:
    audio, truth = take
    yield notes_line(f"{name}, dry", [take])
    for place, response in responses.items():
        wet = through(audio, response)
        yield notes_line(f"{name}, {place}", [(wet * rms(audio) / rms(wet), truth)])


def strokes_line(name: str, take: Take) -> str:
    audio, truth = with_hiss(take[0]), take[1][:, 0]
    found = [call.time for call in our_calls(audio)], aubio_onsets(audio)
    ours, peer = (mir_eval.onset.f_measure(truth, np.array(times))[0] for times in found)
    return f"{name}: F {ours:.2f}, aubio {peer:.2f}"


def with_loudspeakers(take: Take, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Two loudspeakers' calls, and their echo, which is 6 dB louder than the person."""
    person, truth = take
    seconds, played = len(person) / RATE, []
    for _ in range(2):
        times = np.cumsum(rng.uniform(0.3, 1.3, round(seconds * 2)))
        played.append(scene(seconds, [(at, note(rng.integers(55, 85), 0.7, "struck")) for at in times]))
    echo = sum(through(np.tanh(each), room(1.2, seed, latency=0.04)) for seed, each in enumerate(played))
    return np.array(played).T, echo * 2 * rms(person[round(truth[0, 0] * RATE) :]) / rms(echo)


def echo_line(name: str, take: Take, rng: np.random.Generator) -> str:
    (person, truth), (played, echo) = take, with_loudspeakers(take, rng)
    heard = our_notes(with_hiss(person + echo), played)
    peers = aubio_notes(with_hiss(person + echo))
    ghosts, peer_ghosts = (sum(known < truth[0, 0] + EARLIEST for known, _ in found) for found in (heard, peers))
    ours, peer, alone = (score([take], hear)[0] for hear in (lambda _: heard, lambda _: peers, our_notes))
    return (
        f"{name} under loudspeakers: F {ours:.2f}, {alone:.2f} without them, aubio {peer:.2f}; "
        f"{ghosts} calls before the person begins, aubio {peer_ghosts}"
    )


def cost_line(name: str, microphone: np.ndarray, played: np.ndarray | None) -> str:
    """Processor time. Each block's least in three runs leaves out what other programs did to the caches."""
    runs = []
    for _ in range(3):
        listener = Listener(RATE, microphone.shape[1], speakers=0 if played is None else played.shape[1])
        runs.append([])
        outputs = blocks(microphone if played is None else played)
        for block, output in zip(blocks(microphone), outputs, strict=True):
            began = time.thread_time()
            listener.hear(block, None if played is None else output)
            runs[-1].append(time.thread_time() - began)
    shares = np.array(runs) * RATE / BLOCK
    least = shares.min(axis=0)
    return (
        f"cost, {name}: mean {least.mean():.1%} of a block, worst {least.max():.1%}; "
        f"over all runs {shares.mean():.1%} and {shares.max():.1%}"
    )


def synthetic(count: int, rng: np.random.Generator) -> Iterator[str]:
    samples = [(2 * note(key, 0.9, kind), key) for kind in INSTRUMENTS for key in rng.integers(40, 90, count)]
    yield from instruments("synthetic", performed(samples, rng), {"room of 1.5 s": room(1.5, 0, direct=-3)})
    yield strums_line("synthetic strums", {key: 2 * note(key, 1.2, "plucked") for key in range(40, 80, 3)})
    yield strokes_line("synthetic claps", performed([(clap(rng), 0) for _ in range(4 * count)], rng))
    yield echo_line("synthetic", performed(samples, rng, start=count), rng)
    take = performed(samples[::3], rng)
    played, echo = with_loudspeakers(take, rng)
    stereo = with_hiss(np.c_[take[0] + echo, take[0] / 2 + echo])
    yield cost_line("stereo, two loudspeakers", stereo, played)
    yield cost_line("stereo, eight loudspeakers", stereo, np.tile(played, 4))
    yield cost_line("mono, no echo removal", with_hiss(take[0])[:, None], None)
    strums = scene(8, [(0.5 + index / 2, strum(CHORDS[index % len(CHORDS)])) for index in range(14)])
    yield cost_line("mono, strumming", with_hiss(strums)[:, None], None)
    yield cost_line("digital silence", np.zeros((10 * RATE, 1)), None)


def labelled_song(labels: Path) -> tuple[str, Take]:
    name = labels.name.removesuffix(".notes.csv")
    audio = load(labels.with_name(f"{name}.flac"))
    onsets, _, hertz = np.loadtxt(labels, delimiter=",", skiprows=1).T
    return name, (audio / 2 / abs(audio).max(), np.c_[onsets, 69 + 12 * np.log2(hertz / 440)])


def recorded(folder: Path, rng: np.random.Generator) -> Iterator[str]:
    responses = {path.stem: load(path) for path in sorted(folder.glob("rooms/*.flac"))}
    songs = dict(map(labelled_song, sorted(folder.glob("phrases/*.notes.csv"))))
    for name, held_out in ("fitted", False), ("held out", True):
        paths = [path for path in sorted(folder.glob("notes/*/*.flac")) if (path.parent.name in HELD_OUT) == held_out]
        if samples := [(load(path), float(path.stem)) for path in paths] * (4 if held_out else 2):
            yield from instruments(f"{name} instruments", performed(samples, rng, LEAD_IN), responses)
            yield echo_line(f"{name} instruments", performed(samples, rng, LEAD_IN, start=20), rng)
        if takes := [take for song, take in songs.items() if (song in HELD_OUT) == held_out]:
            yield notes_line(f"{name} singing", takes)
        if takes := list(songs.values())[held_out::2]:  # settling was fitted to every second song
            yield melodies_line(f"{name} singing, settled", takes)
            yield musical_line(f"{name} singing", [audio for audio, _ in takes])
    if guitar := {int(path.stem): load(path) for path in folder.glob("notes/guitar/*.flac")}:
        yield strums_line("guitar strums", guitar)
    talkers = [[load(path) for path in sorted(talker.glob("*.flac"))] for talker in sorted(folder.glob("words/*"))]
    if talkers := talkers + [[load(path)] for path in folder.glob("noise/speech.flac")]:
        padded = [[np.pad(0.05 * word / rms(word), (RATE // 4, 0)) for word in words] for words in talkers]
        yield musical_line("speech", [np.concatenate(words) for words in padded])
    noises = [load(path) for path in sorted(folder.glob("noise/*.flac")) if path.stem != "speech"]
    if noises := [with_hiss(0.01 * noise / rms(noise)) for noise in noises]:
        ours, peer = (sum(len(hear(noise)) for noise in noises) for hear in (our_calls, aubio_onsets))
        yield f"room noise, {sum(map(len, noises)) / RATE:.0f} s: {ours} false calls, aubio {peer}"
        if hits := [(load(path), 0) for path in sorted(folder.glob("hits/*/*.flac"))]:
            audio, truth = performed(hits * 2, rng, LEAD_IN, start=3)
            yield strokes_line("claps and stomps over noise", (audio + np.resize(noises[0], len(audio)) / 3, truth))
        sung = [audio[round(truth[0, 0] * RATE) :][: 6 * RATE] for audio, truth in list(songs.values())[1::2]]
        clapping = scene(4, [(index / 2, clap(rng)) for index in range(7)])
        visitors = [through(sound, room(0.8, 0)) for sound in [*sung[-2:], clapping]]
        yield visits_line("noisy rooms", noises, visitors)
        yield visits_line("noisy rooms, automatic gain", noises, visitors, recovery=10)


def run(options) -> Iterator[str]:
    yield from synthetic(3 if options.quick else 20, np.random.default_rng(0))
    if options.recordings:
        yield from recorded(options.recordings, np.random.default_rng(0))
