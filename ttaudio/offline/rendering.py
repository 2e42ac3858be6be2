"""What Python's `render` gives back."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from ttaudio.errors import UserError
from ttaudio.events import Record
from ttaudio.files.memory import held_memory
from ttaudio.offline.outputs import Label, Outputs, write
from ttaudio.offline.rendition import Block
from ttaudio.paths import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SAVED_AS = {".wav": "sound", ".flac": "sound", ".mid": "midi", ".jsonl": "events", ".png": "plot", ".json": "memory"}
PREVIEW_RATE, PREVIEW_MINUTES = 48_000, 5  # a notebook keeps its previews in itself, at about a megabyte a minute


@dataclass(frozen=True, eq=False, repr=False)
class Rendering:
    audio: np.ndarray  # (frames, channels) float32; no frames if no sound was asked for
    rate: int
    events: list[Record]
    stems: dict[str, np.ndarray]
    memory: dict[str, Any]  # what was learned, for another render's `memory`
    _label: Label

    @property
    def duration(self) -> float:
        return self._label.frames / self.rate

    def save(self, path: str | Path) -> None:
        """By its suffix: .wav or .flac (with any stems beside it), .mid, .jsonl events, a .png plot, a .json memory."""
        path = Path(path)
        if not (kind := SAVED_AS.get(path.suffix.lower())):
            raise UserError(f"The name {path} does not say what to save. End it with one of: {', '.join(SAVED_AS)}.")
        if kind == "sound" and not len(self.audio):
            raise UserError(f"There is no sound to save in {path}. Render without sound=False.")
        if kind == "plot":
            from ttaudio.files.plot import save_picture

            Outputs(plot=path).refuse(self._label)
            with replacing(path) as draft:
                return save_picture(self.plot(), draft)
        with held_memory(path if kind == "memory" else None):
            whole = Block(self._label.frames, [self.audio, *self.stems.values()], self.events)
            return write(self._label, [whole], Outputs(**{kind: path}), lambda: self.memory)

    def plot(self) -> "Figure":
        """The picture of `--plot`, as a matplotlib figure."""
        import soundfile

        from ttaudio.files.plot import picture_of_take

        with TemporaryDirectory() as folder:
            path = Path(folder, "take.wav") if len(self.audio) else None
            if path:
                soundfile.write(path, self.audio, self.rate, "PCM_16", format="RF64")
            return picture_of_take(path, self.events, self.duration, self._label.title)

    def __repr__(self) -> str:
        sound = f"{self.audio.shape[1]} channels at {self.rate} Hz" if len(self.audio) else "no sound"
        return f"<Rendering of {self._label.title}: {self.duration:.1f} s, {sound}, {len(self.events)} events>"

    def _repr_html_(self) -> str | None:
        """A player for a notebook. Browsers play few rates and channels, so it is stereo at the usual rate."""
        import soundfile
        import soxr

        if not len(self.audio):
            return None
        audio = self.audio[: PREVIEW_MINUTES * 60 * self.rate]
        cut = f" The first {PREVIEW_MINUTES} minutes." if len(audio) < len(self.audio) else ""
        if audio.shape[1] > 2:
            audio = np.stack([audio[:, side::2].mean(axis=1) for side in (0, 1)], axis=1)
        preview = io.BytesIO()
        soundfile.write(preview, soxr.resample(audio, self.rate, PREVIEW_RATE), PREVIEW_RATE, format="MP3")
        encoded = base64.b64encode(preview.getvalue()).decode()
        return f'<audio controls src="data:audio/mpeg;base64,{encoded}"></audio>{cut}'
