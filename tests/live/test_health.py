from ttaudio.live import health as module
from ttaudio.live.health import Health

STATE = {"controls": {"pause": 0, "volume": 0}, "members": [], "desks": {}, "peak": 0.5}


def test_an_engine_that_keeps_failing_or_gives_no_sound_is_not_called_sounding(monkeypatch):
    def after(seconds, state=STATE):
        clock.append(clock[-1] + seconds)
        health.played(state, [], 0, False)
        return health.silence(state)

    clock = [0]
    monkeypatch.setattr(module.time, "monotonic", lambda: clock[-1])
    health = Health()
    for _ in range(3):
        health.started("card", None, 0)
        assert "starting" in health.silence(STATE)  # it has not played a block
        assert after(1) is None
        health.stopped(failed=True)
    health.started("card", None, 0)
    assert "keeps failing" in after(1)
    assert after(5) is None
    assert "keeps failing" in health.status()["problems"][0]
    assert after(59, STATE | {"peak": 1e-4}) is None
    assert "Nothing has sounded" in after(59, STATE | {"peak": 1e-4})
    assert (after(1), health.status()["problems"]) == (None, [])
