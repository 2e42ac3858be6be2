"""Keeps a memory on disk through crashes and power cuts."""

import logging
from pathlib import Path
from typing import Any

from ttaudio.errors import UserError
from ttaudio.files.memory import LaterMemoryError, read_memory, write_memory
from ttaudio.paths import set_aside

log = logging.getLogger(__name__)


def spare_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.spare")


class MemoryCopies:
    """There are two copies, written one after the other, so that damage to one leaves the last good memory."""

    def __init__(self, path: Path, *, unattended: bool) -> None:
        self.path, self.spare = path, spare_of(path)
        self._unattended = unattended
        self._refused: set[Path] = set()
        self._source = path

    def load(self) -> dict[str, Any] | None:
        for copy in self.path, self.spare:
            if copy.exists() and copy not in self._refused:
                self._source = copy
                try:
                    return read_memory(copy)
                except UserError as error:
                    self.set_aside(error)
        return None

    def set_aside(self, error: UserError) -> None:
        """The copy last loaded is no good. With a person there and no spare, it may just be the wrong file."""
        if isinstance(error, LaterMemoryError) or not (self._unattended or self.spare.exists()):
            raise error
        try:
            aside = set_aside(self._source, "damaged")
            log.warning("The memory %s cannot be used, and is set aside as %s.", self._source, aside.name)
        except OSError:
            self._refused.add(self._source)
            log.warning("The memory %s cannot be used, and is left as it is.", self._source)

    def save(self, memory: dict[str, Any]) -> None:
        for copy in self.path, self.spare:
            if copy not in self._refused:
                write_memory(copy, memory)
