"""A browser's microphone: in Chromium, which hears a recording, and in the process that listens to it."""

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import ttaudio
from tests.chromium import PHONE, playing, until
from tests.show import read_events
from tests.stage.singer import RATE, TUNE, holds_the_tune, sung
from ttaudio.live.singer_process import FRAMES, SLIP, Pairing, SingerEar, SingerJob

TRACKS = """
window.tracks = [];
const { getUserMedia } = MediaDevices.prototype;
MediaDevices.prototype.getUserMedia = async function (wanted) {
  const stream = await getUserMedia.call(this, wanted);
  tracks.push(...stream.getTracks());
  return stream;
};
const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (data) {
  if (data instanceof Int16Array && data.some((sample, index) => index % 3 && sample)) window.sentOwnSound = true;
  send.call(this, data);
};
"""
MINE = "show.steps.map(({ calls }) => calls[0]).filter((call) => show.isMine(call.member))"


def test_a_newcomer_sings_and_is_answered_and_the_take_replays_without_their_sound(opened, tmp_path):
    with playing(tmp_path, "duet", "--record", "take.wav", "--record-inputs") as address:
        page = opened(f"{address}visit/here/", script=TRACKS, permissions=["microphone"], **PHONE)
        assert page.evaluate("tracks.length") == 0
        page.get_by_role("button", name="Sing").tap()
        expect(page.locator("#microphone")).to_contain_text("Your microphone is open")
        until(page, f"{MINE}.map(({{ pitch }}) => Math.round(pitch)).join().includes('{','.join(map(str, TUNE))}')")
        page.get_by_role("button", name="Sing").tap()
        expect(page.locator("#microphone")).to_be_hidden()
        assert page.evaluate("tracks.map((track) => track.readyState)") == ["ended"]
        last = page.evaluate(f"{MINE}.at(-1).time")
        until(page, f"played.some(({{ time, peak }}) => time > {last + 1} && peak > 0.02) && sentOwnSound")
        until(page, f"show.steps.some(({{ time, choir }}) => time > {last} && choir === 'answer')")
    events, seconds = read_events(tmp_path / "take.events.jsonl")[1:], soundfile.info(tmp_path / "take.wav").duration
    assert any(event["type"] == "reply" for event in events)
    assert ttaudio.render(inputs=tmp_path / "take.wav").events == [each for each in events if each["time"] < seconds]
    assert [path.name for path in tmp_path.rglob("*.wav")] == ["take.wav"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"script": "Object.defineProperty(window, 'isSecureContext', {value: false});"},
         "only over HTTPS"),
        ({"permissions": []}, "Allow it in this site"),
    ],
)  # fmt: skip
def test_a_microphone_that_cannot_open_says_why(opened, address, options, words):
    page = opened(address, **options)
    page.get_by_role("button", name="Sing").click()
    expect(page.locator("#notice")).to_contain_text(words)
    expect(page.get_by_role("button", name="Sing")).to_have_attribute("aria-pressed", "false")


@pytest.fixture(scope="module")
def mix():
    return ttaudio.render("duet", duration=16, seed=1).audio[: 12 * RATE].astype(np.float32)


def called(microphone, page, room=None):
    """The times and pitches of the calls that a singer's ear hears."""
    ear, calls = SingerEar(SingerJob(RATE, 20, room is not None)), []
    frames = np.rint(32767 * np.column_stack([microphone, page]).clip(-1, 1)).astype("<i2")
    for start in range(0, len(frames) - FRAMES, FRAMES):
        stamp = (start + FRAMES) / RATE
        heard = ear.packet(frames[start : start + FRAMES].tobytes(), stamp, 0)
        heard += [] if room is None else ear.room(room[start : start + FRAMES], stamp)
        calls += [(stamp - each["time"], each.get("pitch")) for each in heard if each["kind"] == "call"]
    return calls


@pytest.mark.parametrize("loudspeaker", ["page", "room"])
def test_the_agents_own_sound_is_nobody_and_a_singer_over_it_is_heard(mix, loudspeaker):
    echo = np.roll(mix @ [0.4, 0.25], round(0.11 * RATE))
    echo[: round(0.11 * RATE)] = 0
    microphone, silence = echo + np.concatenate([sung([], 9), sung(TUNE, 3)]), np.zeros_like(mix)
    calls = called(microphone, mix) if loudspeaker == "page" else called(microphone, silence, mix)
    times, pitches = zip(*calls, strict=True)
    assert min(times) == pytest.approx(9, abs=0.06)
    assert holds_the_tune(pitches)
    assert len(called(echo[: 5 * RATE], silence[: 5 * RATE])) > 2  # so it is the removal that keeps them out


@pytest.mark.parametrize("lost", ["packets", "room"])
def test_the_two_streams_are_matched_again_after_either_has_lost_some(lost):
    pairing, pairs = Pairing(RATE), []
    for number in range(400):
        gap = 50 <= number < 58
        if not (gap and lost == "packets"):
            pairing.packet(np.full((FRAMES, 3), number, np.float32))
        if not (gap and lost == "room"):
            pairing.room(np.full((FRAMES, 2), number, np.float32))
        pairs += pairing.pairs()
    assert pairs[-1][0, 0] >= 398
    assert abs(pairs[-1][0, 0] - pairs[-1][0, 3]) <= SLIP * RATE / FRAMES
