"""A performance with real engines, driven as the page drives it. The page is its loudspeaker, so it needs no card."""

import asyncio
import os
import signal
import time
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path

import pytest

from tests.show import PIECE
from ttaudio.errors import UserError
from ttaudio.live import performance as module
from ttaudio.live.performance import Performance
from ttaudio.live.plan import Plan, state_folder
from ttaudio.live.remote import Remote
from ttaudio.settings.library import load_preset, user_folder
from ttaudio.settings.venue import local_venue

TWO_CHOIRS = PIECE + "choirs.low = { agents = 2, pitches = [40, 52] }\n"


@pytest.fixture(autouse=True)
def piece(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    state_folder().mkdir(parents=True)
    (path := tmp_path / "piece.toml").write_text(TWO_CHOIRS)
    return path


def plan(*later, venue=None, **options):
    place = local_venue(None, {"audio.output": "page", "audio.block": 2048} | (venue or {}))
    sources = "piece.toml", *later
    return Plan(preset=load_preset(sources[0]), set_list=sources, listed=bool(later), venue=place, **options)


class Running(Performance):
    def __init__(self, plan):
        super().__init__(plan)
        self.events = []
        self.subscribe(self.events.append)

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline, (self.status(), self.state)
            await asyncio.sleep(0.01)
        return found

    async def settled(self):
        """An engine has played on since now."""
        await self.until(lambda: self.status()["playing"])
        then = self.state["time"]
        await self.until(lambda: self.status()["playing"] and self.state["time"] > then + 0.25)

    async def outcome(self, name, value=None, target=None):
        self.events.clear()
        self.control(name, value, target)
        answers = await self.until(lambda: [e for e in self.events if e["type"] == "control" and e["name"] == name])
        return answers[0].get("outcome")

    async def plays(self, name):
        await self.until(lambda: self.preset_name == name)
        await self.settled()


@asynccontextmanager
async def running(plan):
    show = Running(plan)
    task = asyncio.create_task(show.run())
    try:
        yield show
    finally:
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task


def on_a_loop(test):
    def run(piece, monkeypatch):
        asyncio.run(test(piece, monkeypatch))

    return run


@on_a_loop
async def test_a_restart_keeps_the_real_group_and_another_piece_only_the_rooms_controls(*_):
    def group():
        members = [(m["name"], m["number"], m["muted"]) for m in show.state["members"]]
        return members, show.state["choirs"], show.state["desks"], show.state["controls"]

    async with running(plan()) as show:
        await show.settled()
        for press in ["remove"] * 12 + ["add"] * 4:
            show.control(press)
        osc = Remote(show.control, show.note).handle
        for message in ("mute", 2), ("tempo", 91), ("key", 3), ("volume", -7), ("choir_level", "low", -9):
            osc(message[0], message[1:])
        osc("manner", ["low", "accompany"])
        await show.until(lambda: show.state["desks"]["low"]["manner"] == "accompany")
        await show.until(lambda: len(show.state["members"]) == 6)  # those who are added come in one by one
        await show.settled()
        before = group()
        assert before[1] == {"bells": 5, "low": 1}
        assert before[2]["low"]["level"] == -9
        os.kill(show.engine.pid, signal.SIGKILL)
        await show.until(lambda: show.status()["restarts"])
        await show.settled()
        assert group() == before

        assert "bells, low" in await show.outcome("choir_mute", target="high")
        assert "no preset called" in await show.outcome("piece", target=str(Path("piece.toml").resolve()))
        user_folder("presets").mkdir(parents=True)
        (user_folder("presets") / "faulty.toml").write_text("version = 1\nclock.tempo = 0")
        assert "clock.tempo" in await show.outcome("piece", target="faulty")
        (user_folder("presets") / "new.toml").write_text(PIECE + 'harmony.key = "A"')
        osc("piece", ["new"])
        await show.plays("new")
        assert [show.state["controls"][name] for name in ("tempo", "key", "volume")] == [120, 9, -7]
        assert show.state["choirs"] == {"bells": 3}


@on_a_loop
async def test_a_saved_preset_is_heard_and_a_mistake_is_shown_while_the_music_goes_on(piece, _):
    async with running(plan(watch=True)) as show:
        await show.settled()
        show.control("mute", 1)
        piece.write_text(TWO_CHOIRS.replace("120", "fast"))
        assert "piece.toml" in (await show.until(lambda: show.status()["problems"]))[0]
        assert show.status()["sounding"]
        piece.write_text(TWO_CHOIRS.replace("120", "200"))
        await show.until(lambda: show.state["controls"]["tempo"] == 200)
        assert len([event for event in show.events if event["type"] == "beat" and not event["number"]]) == 1
        piece.write_text(TWO_CHOIRS.replace("120", "200").replace("agents = 2", "agents = 4"))
        await show.until(lambda: show.state["choirs"] == {"bells": 3, "low": 4})
        assert show.state["members"][0]["muted"]
        assert (show.status()["problems"], show.status()["restarts"]) == ([], 0)


@on_a_loop
async def test_a_gallery_says_why_it_is_silent_and_opens_with_its_own_piece_and_the_staffs_volume(piece, monkeypatch):
    def at(hour):
        monkeypatch.setattr(module.time, "time", datetime.now().replace(hour=hour).timestamp)

    async def silent_for(reason):
        await show.until(lambda: reason in "".join(show.status()["problems"]))
        assert not show.status()["sounding"]

    piece.with_name("stray.toml").write_text(PIECE)
    hall = {"hours.daily": "10am-6pm", "hours.fade": 0.1, "volume": -3}
    at(12)
    async with running(plan("stray.toml", unattended=True, venue=hall)) as show:
        with pytest.raises(UserError, match="--state"):
            Performance(plan(unattended=True, memory=Path("other.json")))
        with pytest.raises(UserError, match="Another ttaudio"):
            Performance(plan(memory=state_folder() / "memory.json"))
        await show.settled()
        assert show.state["controls"]["volume"] == -3
        assert "--record" in await show.outcome("record")
        show.control("next")
        await show.plays("stray")
        for number in 1, 2, 3:
            show.control("mute", number)
        await silent_for("muted")
        show.control("volume", -60)
        await silent_for("-60 dB")
        show.control("panic")
        await silent_for("paused")
        at(19)
        await show.until(lambda: not show.engine.pid)
        assert (show.status()["opens"], show.status()["problems"]) == ("tomorrow at 10:00", [])
        assert "closed" in await show.outcome("next")
        assert "kept" in await show.outcome("volume", -20)
        at(10)
        await show.plays("piece")
        assert (show.status()["sounding"], show.state["controls"]["volume"]) == (True, -20)
    for volume, expected in (-3, -20), (-5, -5):  # the morning's power-on, and one after the technician's edit
        at(8)
        async with running(plan(unattended=True, venue=hall | {"volume": volume})) as show:
            await asyncio.sleep(0.01)
            assert show.state["controls"]["volume"] == expected


@on_a_loop
async def test_a_form_that_ends_leads_to_the_next_listed_piece_and_each_take_has_its_own_clock(piece, _):
    piece.write_text(PIECE.replace("120", "300") + "form = { repeat = false }\nsections = [{ bars = 1 }]")
    piece.with_name("last.toml").write_text(PIECE)
    async with running(plan("last.toml", record=Path("take.wav"))) as show:
        await show.until(lambda: str(show.status()["recording"]["file"]).endswith("take-2.wav"))
        take = show.status()["recording"]
        assert take["writing"]
        assert 0 < take["seconds"] < show.state["time"] - 0.5
        assert (show.preset_name, show.status()["next"]) == ("last", "piece")
