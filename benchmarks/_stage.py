"""A performance on a private JACK server, as the tests set one up."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.jack import Jack


@contextmanager
def sound_card(period: int) -> Iterator[tuple[Jack, Path]]:
    """The server and a scratch folder. The user's own venue and memory are out of its programs' reach."""
    with tempfile.TemporaryDirectory() as name, Jack(period=period) as jack:
        folder = Path(name)
        jack.variables |= {f"XDG_{kind}_HOME": str(folder / kind) for kind in ("CONFIG", "STATE")}
        jack.variables["PYTHONDONTWRITEBYTECODE"] = ""  # compiled source is kept, as it is in an installed package
        with (folder / "jack.log").open("w") as log:
            jack.start(log)
        yield jack, folder
