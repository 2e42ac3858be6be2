"""Finding the pitches of real recordings that have no names."""

from argparse import Namespace
from collections.abc import Iterator

import soundfile

from ttaudio.sound.sample_editing import trimmed
from ttaudio.sound.sample_pitch import pitches


def run(options: Namespace) -> Iterator[str]:
    if not options.recordings:
        yield "This needs --recordings."
        return
    paths = sorted(options.recordings.glob("notes/*/*.flac"))[1::2]  # the others were used in its design
    files = (soundfile.read(path, dtype="float32", always_2d=True) for path in paths)
    found = pitches([""] * len(paths), [trimmed(sound, rate) for sound, rate in files])
    right = sum(
        pitch is not None and abs(pitch - int(path.stem)) < 0.5 for pitch, path in zip(found, paths, strict=True)
    )
    yield f"{len(paths)} real notes, without their names: {right} heard as the right note"
