from ttaudio.live.round_trip import measured, stale_notice
from ttaudio.settings.venue import local_venue


def test_a_round_trip_holds_only_at_the_block_size_that_it_was_measured_at(tmp_path):
    (path := tmp_path / "hall.toml").write_text("version = 1\nround_trip = 0.04\naudio.block = 512")
    same, other = (local_venue(path, {"audio.block": block}) for block in (512, 128))
    assert (measured(same), stale_notice(same)) == (0.04, None)
    assert measured(other) == 0
    assert "soundcheck --block 128" in stale_notice(other)
