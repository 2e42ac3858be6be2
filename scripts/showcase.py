"""Makes the README's clips and the pictures of the pieces: python scripts/showcase.py [clips] [pictures]"""

import sys
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from PIL import Image

import ttaudio
from ttaudio.paths import shipped

DOCS = Path(__file__).parents[1] / "docs"
SEED = 1
FADE = 3  # seconds
PEAK = 0.8  # MP3 overshoots a little
COMPRESSION = 0.5  # about 100 kbit/s
PICTURE_WIDTH = 1200

# The player in `duet` is this script: each phrase's start in seconds, and its (pitch, beats).
BEAT = 0.52
PHRASES = {
    0.1: [(69, 1), (71, 0.5), (74, 0.5), (76, 1), (74, 0.5), (71, 0.5), (69, 2)],
    7.8: [(74, 0.5), (76, 0.5), (78, 1), (81, 1), (78, 0.5), (76, 0.5), (74, 2)],
    15.1: [(78, 0.5), (76, 0.5), (74, 0.5), (76, 1.5)],
    19.8: [(71, 0.5), (69, 0.5), (66, 0.5), (69, 1.5)],
    24.5: [(66, 0.5), (69, 0.5), (71, 1), (74, 0.5), (76, 0.5), (78, 1), (76, 1), (74, 2)],
}


def played() -> list[tuple[float, float, int]]:
    return [
        (time, 0.95 * beats * BEAT, pitch)
        for start, phrase in PHRASES.items()
        for time, (pitch, beats) in zip(accumulate((b * BEAT for _, b in phrase), initial=start), phrase, strict=False)
    ]


def clip(name: str, seconds: int, **options: object) -> None:
    """The opening of a piece, faded out."""
    piece = ttaudio.render(name, duration=seconds + 30, seed=SEED, **options)
    audio = piece.audio[: seconds * piece.rate]
    audio[-FADE * piece.rate :] *= np.linspace(1, 0, FADE * piece.rate)[:, None] ** 2
    path = DOCS / "clips" / f"{name}.mp3"
    path.parent.mkdir(exist_ok=True)
    soundfile.write(
        path, audio * PEAK / abs(audio).max(), piece.rate, compression_level=COMPRESSION, bitrate_mode="VARIABLE"
    )


def clips() -> None:
    clip("forest", 75)
    clip("duet", 35, inputs=played(), settings={"people.voice": "flute"})


def pictures() -> None:
    with TemporaryDirectory() as folder:
        for preset in sorted(shipped("presets").glob("*.toml")):
            drawn = Path(folder, "plot.png")
            ttaudio.render(preset, seed=SEED).save(drawn)
            with Image.open(drawn) as picture:
                picture.thumbnail((PICTURE_WIDTH, picture.height), Image.Resampling.LANCZOS)
                picture.convert("RGB").save(DOCS / "pictures" / f"{preset.stem}.jpg", quality=80, optimize=True)


if __name__ == "__main__":
    for job in sys.argv[1:] or ("clips", "pictures"):
        {"clips": clips, "pictures": pictures}[job]()
