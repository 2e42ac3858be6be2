"""A memory on disk: JSON with a version and a checksum, replaced atomically."""

import json
import zlib
from pathlib import Path
from typing import Any

from ttaudio.errors import UserError
from ttaudio.paths import replacing

FORMAT, VERSION = "ttaudio memory", 1
MAX_BYTES = 64_000_000


class LaterMemoryError(UserError):
    """The memory is whole, but from a later release."""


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
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is damaged, or is not a memory. Move it away, or name another file.") from error
    return document["learned"]


def _checksum(learned: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(learned, allow_nan=False).encode())
