import threading
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from tests.jack import until
from ttaudio.live.cushion import Cushion, cushion_blocks
from ttaudio.settings.library import load_preset
from ttaudio.settings.venue import Venue

PERIOD = 0.005


class Card:
    """Each block that is made holds its number, from 1. Silence is 0."""

    def __init__(self, held, *, ahead=True, last=None):
        self.free, self.asked, self.threads = threading.Event(), [], []
        self._numbers, self._last, self._now = count(1), last, 0.0
        self.free.set()
        self.cushion = Cushion(self._make, np.zeros(1), PERIOD, held=held, ahead=ahead)
        self.cushion.start()

    def _make(self, captured, played, stamp):
        self.free.wait()
        self.asked.append((captured, int(played[0])))
        self.threads.append(threading.current_thread())
        number = next(self._numbers)
        return None if self._last and number > self._last else np.array([number])

    def take(self, captured=None, after=PERIOD):
        self._now += after
        return int(self.cushion.exchange(captured, self._now)[0])

    def catch_up(self):
        self.free.set()
        until(lambda: len(self.cushion._ready) == self.cushion._held)

    def steadily(self, blocks):
        return [self.catch_up() or self.take(number) for number in range(blocks)]

    def close(self):
        self.free.set()
        self.cushion.close()


@pytest.mark.parametrize(("held", "ahead"), [(0, False), (2, False), (1, True), (3, True)])
def test_every_block_is_heard_in_order_and_the_echo_is_what_was_played(held, ahead):
    with closing(Card(held, ahead=ahead, last=4)) as card:
        heard = card.steadily(held + 4)
        assert heard == [0] * held + [1, 2, 3, 4] and not card.cushion.done
        assert card.steadily(1) == [0] and card.cushion.done and not card.cushion.missed
    assert card.asked[: len(heard)] == list(enumerate([0, *heard[:-1]]))
    assert (threading.current_thread() not in card.threads) == ahead


def test_a_slow_block_is_not_heard_and_a_slower_one_is_counted_and_loses_nothing():
    with closing(Card(2)) as card:
        card.steadily(2)
        card.catch_up()
        card.free.clear()
        assert [card.take(), card.take()] == [1, 2] and not card.cushion.missed
        assert [card.take() for _ in range(5)] == [0] * 5 and card.cushion.missed == 5
        assert card.steadily(3) == [3, 4, 5]
    assert threading.current_thread() not in card.threads


def test_the_callback_makes_the_blocks_for_a_card_that_takes_many_at_once():
    with closing(Card(1)) as card:
        card.free.clear()
        assert [card.take(after=0) for _ in range(6)] == [0] * 6
        card.catch_up()
        missed = card.cushion.missed
        assert [card.take(after=0) for _ in range(8)] == [1, 2, 3, 4, 5, 6, 7, 8]
        assert [card.take(after=4 * PERIOD * (block % 4 == 0)) for block in range(800)] == list(range(9, 809))
        assert card.cushion.missed == missed
        for _ in range(190):  # the card has become even, so the thread takes over again
            card.take()
        card.steadily(15)
    assert card.threads[-1] is not threading.current_thread()


@pytest.mark.parametrize(
    ("block", "latency", "venue", "voice", "blocks"),
    [
        (128, 256, {"audio": {"input": ""}}, None, 4),
        (256, 512, {"midi": {"input": ""}}, None, 2),
        (512, 1024, {"audio": {"input": ""}}, None, 0),
        (256, 512, {"audio": {"input": ""}, "space": {"channels": 16}}, None, 4),
        (256, 512, {"audio": {"input": "", "echo": False}, "space": {"channels": 16}}, None, 2),
        (256, 512, {}, "marimba", 4),
        (512, 1024, {}, None, 2),
        (1024, 2048, {}, None, 0),
        (256, 2048, {}, None, 0),
        (256, None, {}, None, 0),
        (128, 256, {"midi": {"input": ""}}, "marimba", 0),
        (128, 256, {"audio": {"cushion": 0}}, None, 0),
        (240, None, {"audio": {"cushion": 0.02}}, None, 4),
    ],
)
def test_the_cushion_fits_the_card_unless_the_venue_gives_it(block, latency, venue, voice, blocks):
    preset = load_preset()
    preset = preset.model_copy(update={"people": preset.people.model_copy(update={"voice": voice})})
    job = SimpleNamespace(venue=Venue.model_validate({"version": 1, **venue}), preset=preset)
    assert cushion_blocks(job, block / 48_000, latency and latency / 48_000, job.venue.space.count) == blocks
