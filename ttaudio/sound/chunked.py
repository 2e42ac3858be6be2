import numpy as np

NOTHING = np.zeros(0, np.float32)


class Chunked:
    """Samples that are computed a chunk at a time, counted from a call's start, and read like a file."""

    _unread = NOTHING

    def read(self, out: np.ndarray) -> None:
        """Fill `out` with the next samples."""
        unread, wanted = self._unread, len(out)
        while wanted > (ready := len(unread)):
            if ready:
                out[:ready] = unread
                out, wanted = out[ready:], wanted - ready
            unread = self._compute(wanted)
        out[...], self._unread = unread[:wanted], unread[wanted:]

    def _compute(self, wanted: int) -> np.ndarray:
        """The next chunk or chunks, which may be more or fewer samples than are `wanted`."""
        raise NotImplementedError
