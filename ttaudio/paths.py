"""Where the shipped files are, and how to write a file without risking another."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ttaudio.errors import UserError


def shipped(folder: str) -> Path:
    """`patches` or `presets`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def refuse_overlap(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """No output may replace an input or another output, under any of its names."""
    taken = [path for path in inputs if path]
    for output in filter(None, outputs):
        for other in taken:
            if output.resolve() == other.resolve() or (output.exists() and other.exists() and output.samefile(other)):
                raise UserError(f"{output} would overwrite {other}, which this command also uses. Choose another name.")
        taken.append(output)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write in, which becomes `path` only when whole. After any failure the earlier file remains."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():  # a pipe or a device, which a rename would destroy
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{os.getpid()}.{target.name[-100:]}")
    try:
        try:
            draft.touch()
        except OSError as error:
            raise _unwritable(path, error) from error
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        if draft.exists():
            draft.unlink()


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"Cannot write {path}: {error.strerror}. Choose a folder that exists, is writable and has room.")
