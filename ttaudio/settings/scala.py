"""A Scala `.scl` file as a scale. Surge's tuning library parses it, and takes anything for a number, so we check."""

import re
from pathlib import Path

from ttaudio.errors import UserError
from ttaudio.settings.tuning import WIDEST, Scale

MAX_BYTES = 100_000
NOTE = re.compile(r"\s*(?:[-+]?(?:\d+\.\d*|\.\d+)|\d+(?:\s*/\s*\d+)?)(?:\s*(?:[!a-zA-Z].*)?|\s+[^\d\s.,/].*)")
LARGEST_WHOLE = 32  # Scala reads 700 as the ratio 700/1, but whoever typed it meant cents
REMEDY = "Write cents with a point, like 701.955 or 700.0, or a ratio, like 3/2."


def scala_text(scale: Scale) -> str:
    notes = (*scale.steps[1:], scale.period)
    return "".join(f"{line}\n" for line in ("Scale", len(notes), *(f"{100 * note:.6f}" for note in notes)))


def read_scala(path: Path) -> Scale:
    import tuning_library

    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:  # old files' descriptions are not UTF-8
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
    if len(text) > MAX_BYTES or "\0" in text:
        raise UserError(f"{path} is not a Scala file, which is plain text under 100 kB. Save it as UTF-8 text.")
    try:
        tones = tuning_library.parse_scl_data(text).tones
    except tuning_library.TuningError as error:
        raise UserError(
            f"{path} is not a Scala file, or is cut short. "
            "It needs a line of description, the number of notes, and that many lines with a note on each."
        ) from error
    for tone in tones:
        pointless = tone.ratio_n > LARGEST_WHOLE and not re.match(r"[\s\d+-]*[./]", tone.string_rep)
        if pointless or not NOTE.fullmatch(tone.string_rep) or not abs(tone.cents) <= WIDEST * 100:
            raise UserError(f"Line {tone.lineno} of {path}, {tone.string_rep.strip()!r:.40}, is not a note. {REMEDY}")
    for line in text.split("\n")[tones[-1].lineno :]:
        if NOTE.fullmatch(line):
            raise UserError(f"{path} says that it has {len(tones)} notes, and lists more. Correct that number.")
    try:
        return Scale.repeating(path.stem, [tone.cents for tone in tones])
    except ValueError as error:
        raise UserError(f"{path} cannot be played: {error}.") from error
