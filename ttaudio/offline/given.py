"""What Python gives to `render`. Arrays and note lists become files, and are then heard as any other file is."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from ttaudio.errors import UserError
from ttaudio.files.midi_reading import MAX_SECONDS
from ttaudio.settings.schema import Table, validate
from ttaudio.settings.values import Pitch, Share
from ttaudio.settings.venue import MAX_CHANNELS, Midi

RATES = range(1000, 768_001)
FORMS = "a file's name, an array of samples, (samples, rate), or a list of notes like (0.5, 1.0, 60)"


class GivenNote(Table):
    time: float = Field(ge=0, le=MAX_SECONDS / 2, examples=[0.5])
    duration: float = Field(gt=0, le=MAX_SECONDS / 2, examples=[1.0])
    pitch: Pitch | None = Field(examples=[60])
    strength: Share = 0.7


def as_files(inputs: Any, rate: int, folder: Path) -> list[Path]:
    """One input or several. An array alone is at `rate`."""
    if isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | np.ndarray | Mapping):
        inputs = list(inputs)
    several = isinstance(inputs, list) and not (_is_sound(inputs) or _is_notes(inputs))
    paths = []
    for number, one in enumerate(inputs if several else [inputs]):
        origin, path = f"render: inputs.{number}", folder / f"input {number}"
        if isinstance(one, str | PathLike):
            path = Path(one)
        elif isinstance(one, np.ndarray):
            _write_sound(path, one, rate, origin)
        elif _is_sound(one):
            _write_sound(path, one[0], one[1], origin)
        elif _is_notes(one):
            _write_notes(path, one, origin)
        else:
            raise UserError(f"{origin} is {one!r:.60}. Give {FORMS}.")
        paths.append(path)
    return paths


def plain(value: Any) -> Any:
    """A preset's tables or settings, with paths and numpy's values as TOML would give them."""
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value.as_posix() if isinstance(value, Path) else value


def _is_sound(one: Any) -> bool:
    return isinstance(one, Sequence) and len(one) == 2 and isinstance(one[0], np.ndarray) and isinstance(one[1], Real)


def _is_notes(one: Any) -> bool:
    first = one[0] if isinstance(one, Sequence) and one else None
    return isinstance(first, Mapping) or (isinstance(first, Sequence) and bool(first) and isinstance(first[0], Real))


def _write_sound(path: Path, samples: np.ndarray, rate: Any, origin: str) -> None:
    import soundfile

    if rate not in RATES:
        raise UserError(f"{origin} has the rate {rate}. Give a whole number from {RATES[0]} to {RATES[-1]}.")
    if samples.dtype.kind != "f" and samples.dtype not in (np.int16, np.int32):
        raise UserError(f"{origin} holds {samples.dtype}. Give floats from -1 to 1, or int16 or int32 at full scale.")
    if samples.ndim not in (1, 2) or not samples.size or (samples.ndim == 2 and min(samples.shape) > MAX_CHANNELS):
        raise UserError(f"{origin} has the shape {samples.shape}. Give (frames,) or (frames, 1 to 64 channels).")
    if samples.ndim == 2 and samples.shape[1] > MAX_CHANNELS:  # channels first, as librosa has them
        samples = samples.T
    full_scale = 1 if samples.dtype.kind == "f" else -np.iinfo(samples.dtype).min
    soundfile.write(path, samples.astype(np.float32) / full_scale, int(rate), "FLOAT", format="RF64")


def _write_notes(path: Path, notes: Sequence[Any], origin: str) -> None:
    from ttaudio.files.midi_score import Score

    names = list(GivenNote.model_fields)
    # A person takes the last of a score's channels, and a keyboard plays on the first.
    score, end = Score("", [], Midi(channels=Midi().channels[::-1])), 0.0
    for number, given in enumerate(notes):
        if isinstance(given, Sequence) and len(given) <= len(names):
            given = dict(zip(names, given, strict=False))
        if not isinstance(given, Mapping):
            raise UserError(f"{origin}.{number} is {given!r:.60}. Give (time, duration, pitch), and a strength or not.")
        note = validate(GivenNote, {name: given[name] for name in names if name in given}, f"{origin}.{number}")
        kind = "call" if note.pitch is None else "note"
        score.add([{"type": kind, "member": "", "human": True, **vars(note)}])
        end = max(end, note.time + note.duration)
    score.write(path, end)
