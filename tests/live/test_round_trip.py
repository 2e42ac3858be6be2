import numpy as np
import pytest

from tests.jack import Jack, until
from ttaudio.devices.routes import DeviceError
from ttaudio.live.borrowed_microphone import borrowed_microphone
from ttaudio.live.round_trip import measured, stale_notice
from ttaudio.settings.venue import Audio, local_venue


def test_a_round_trip_holds_only_at_the_block_size_that_it_was_measured_at(tmp_path):
    (path := tmp_path / "hall.toml").write_text("version = 1\nround_trip = 0.04\naudio.block = 512")
    same, other = (local_venue(path, {"audio.block": block}) for block in (512, 128))
    assert (measured(same), stale_notice(same)) == (0.04, None)
    assert measured(other) == 0
    assert "soundcheck --block 128" in stale_notice(other)


def test_a_soundcheck_hears_a_separate_microphone_through_its_process(monkeypatch):
    with Jack(period=1024) as card:
        for name, value in card.variables.items():
            monkeypatch.setenv(name, value)
        card.start()
        card.client("jack_metro", "-n", "singer", "-b", 240, "-A", 0.3)
        until(lambda: "singer:240_bpm" in card.ports())
        with borrowed_microphone(Audio(input="singer"), card.rate) as deliveries:
            until(lambda: any(np.frombuffer(data, np.float32).max() > 0.2 for *_, data in list(deliveries)))
        with pytest.raises(DeviceError, match="choose from"), borrowed_microphone(Audio(input="Rode"), card.rate):
            pass
