"""A memory on disk: JSON with a version and a checksum, replaced atomically."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ttaudio.errors import UserError
from ttaudio.paths import exclusive, replacing

FORMAT, VERSION = "ttaudio memory", 2
MAX_BYTES = 64_000_000
ONE_AT_A_TIME = "Each would undo what the other learned. Stop it first, or give this one another --memory."


class LaterMemoryError(UserError):
    """The memory is whole, but from a later release."""


@contextmanager
def held_memory(path: Path | None) -> Iterator[dict[str, Any] | None]:
    """What a memory holds, if it exists. No other program can take it until the block ends, so save it inside."""
    if path is None:
        yield None
        return
    with exclusive(path, ONE_AT_A_TIME):
        yield read_memory(path) if path.exists() else None


def write_memory(path: Path, learned: dict[str, Any]) -> None:
    document = {"format": FORMAT, "version": VERSION, "checksum": _checksum(learned), "learned": learned}
    with replacing(path) as draft:
        draft.write_text(json.dumps(document), encoding="utf-8")


def read_memory(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            document = json.loads(file.read(MAX_BYTES))
        if document["format"] == FORMAT and document["version"] > VERSION:
            raise LaterMemoryError(f"{path} is a version {document['version']} memory. Update ttaudio to open it.")
        if document["format"] != FORMAT or document["checksum"] != _checksum(document["learned"]):
            raise ValueError(path)
        if document["version"] == 1:
            from ttaudio.music.memory import migrated  # the supervisor starts sooner without the agents

            return migrated(document["learned"])
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is damaged, or is not a memory. Move it away, or name another file.") from error
    return document["learned"]


def _checksum(learned: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(learned, allow_nan=False).encode())
