from urllib.parse import urlsplit

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.chromium import EAVESDROP, FEW_FRAMES, PIECE, chromium, playing, visit
from tests.stage.singer import RATE, TUNE, sung

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone hears a short tune every few seconds."""
    recording = tmp_path_factory.mktemp("microphone") / "tune.wav"
    soundfile.write(recording, np.concatenate([sung([], 1.5), sung(TUNE, 4.5)]), RATE, "PCM_16")
    with chromium(recording) as browser:
        yield browser


@pytest.fixture
def address(tmp_path):
    """A new performance each time: the agents would fall silent to leave a turn for an earlier test's visitor."""
    (tmp_path / "piece.toml").write_text(PIECE)
    with playing(tmp_path, "piece.toml", "--events", "events.jsonl") as address:
        yield address


@pytest.fixture
def opened(browser):
    """Opens pages, each as another browser. They may throw no error and fetch from nowhere else."""
    pages = []

    def open_page(address, *, script="", smooth=False, **options):
        script += EAVESDROP + ("" if smooth else FEW_FRAMES)
        options = {"viewport": {"width": 800, "height": 600}, "script": script} | options
        pages.append(visit(browser, address, **options))
        return pages[-1]

    yield open_page
    for page in pages:
        errors, hosts = page.page_errors(), {urlsplit(request.url).hostname for request in page.requests()}
        page.close()
        assert (errors, hosts) == ([], {"127.0.0.1"})
