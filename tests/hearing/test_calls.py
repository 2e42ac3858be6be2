import pytest

from tests.microphone import pitches
from ttaudio.hearing.audio.calls import Calls
from ttaudio.hearing.audio.frames import Frame
from ttaudio.hearing.audio.hops import HOP_SECONDS
from ttaudio.hearing.audio.pitch import Estimate
from ttaudio.hearing.heard import Source


@pytest.mark.parametrize(("level", "called"), [(-20, [64, 35, 64]), (-28, [64, 35])])
def test_an_earlier_pitch_is_called_again_if_it_goes_on_but_not_if_it_only_rings(level, called):
    stretches = [(-20, 64, 1.0, 20), (-20, 35, 1.0, 10), (level, 64, 0.0, 60)]
    frames = [Frame(50, db, 0, Estimate(key, 2.7, 2.7, new)) for db, key, new, hops in stretches for _ in range(hops)]
    calls = Calls(Source("audio"), lambda seconds: ())
    assert pitches(each for hop, frame in enumerate(frames) for each in calls.hear(hop * HOP_SECONDS, frame)) == called
