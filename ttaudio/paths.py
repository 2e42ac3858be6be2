"""Where the shipped files are, and how to write a file without risking another."""

import os
import platform
import re
import shutil
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from ttaudio.errors import UserError

DRAFT = re.compile(r"\.ttaudio-([0-9a-f]{8})-(\d{1,9})\..*", re.DOTALL)  # its computer, its process and its name
ABANDONED = 7 * 86_400  # seconds after which a draft goes, though its writer cannot be known to have stopped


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
    draft = target.with_name(f".ttaudio-{_computer()}-{os.getpid()}.{target.name[-50:]}")
    try:
        _clear_drafts(target.parent)
        if target.exists():
            os.close(os.open(target, os.O_WRONLY))  # a rename would get past write protection
        draft.touch()
        _inherit_access(draft, target)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _inherit_access(draft, target)  # the writer may have made the draft anew
        draft.replace(target)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def exclusive(path: Path, remedy: str) -> Iterator[None]:
    """Keeps other programs off a file that is read now and written later. The system lets go if this one is killed."""
    from filelock import FileLock, Timeout  # slow to import

    target = path.resolve()
    with ExitStack() as held:
        try:
            if target.parent.is_dir():
                held.enter_context(FileLock(target.with_name(f".{target.name[-50:]}.lock"), blocking=False))
        except Timeout as error:
            raise UserError(f"Another ttaudio is using {path}. {remedy}") from error
        except OSError:
            pass  # a full or read-only disk, which is reported when the file itself is written
        yield


def set_aside(path: Path, why: str) -> Path:
    """Renames a file that cannot be used, so that a new one does not replace it."""
    names = (path.with_name(f"{path.name}.{why}-{number}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))


def unwritable(path: Path, error: OSError) -> UserError:
    return UserError(
        f"Cannot write {path}: {error.strerror}. Choose a name in a folder that exists, is writable and has room."
    )


def _computer() -> str:
    """A folder may be shared with another computer, whose processes cannot be seen from here."""
    return f"{zlib.crc32(platform.node().encode()):08x}"


def _inherit_access(draft: Path, target: Path) -> None:
    with suppress(OSError):  # it is new, or its disk keeps no permissions
        earlier = target.stat()
        draft.chmod(stat.S_IMODE(earlier.st_mode))
        if (made := draft.stat()).st_gid != earlier.st_gid:
            shutil.chown(draft, group=earlier.st_gid)
        if made.st_uid != earlier.st_uid:
            shutil.chown(draft, user=earlier.st_uid)


def _clear_drafts(folder: Path) -> None:
    """Those that a killed program left."""
    for draft in folder.glob(".ttaudio-*"):
        if (found := DRAFT.fullmatch(draft.name)) and int(found[2]) != os.getpid():
            from psutil import pid_exists  # slow to import, and seldom needed

            with suppress(OSError):
                stopped = found[1] == _computer() and not pid_exists(int(found[2]))
                if stopped or draft.stat().st_mtime < time.time() - ABANDONED:
                    draft.unlink()
