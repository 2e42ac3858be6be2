import pytest

from tests.removal import SCENES, with_and_without


@pytest.mark.parametrize("scene", SCENES)
def test_the_music_gets_worse_when_one_learner_hears_nobody(scene):
    heard, unheard = with_and_without(scene, seed=1)
    assert heard < 0.4
    assert unheard > heard + 0.5
