import numpy as np

NOTHING = np.zeros(0, np.float32)


class Chunked:
    """Samples that are computed a chunk at a time, counted from a call's start, and read like a file."""

    _unread = NOTHING

    def read(self, out: np.ndarray) -> None:
        """Fill `out` with the next samples."""
        unread = self._unread
        while len(out) > len(unread):
            out[: len(unread)] = unread
            out = out[len(unread) :]
            unread = self._compute(len(out))
        out[:], self._unread = unread[: len(out)], unread[len(out) :]

    def _compute(self, wanted: int) -> np.ndarray:
        """The next chunk or chunks, which may be more or fewer samples than are `wanted`."""
        raise NotImplementedError
