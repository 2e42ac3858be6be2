import numpy as np
import pytest

from ttaudio.sound.matrices import product


@pytest.mark.parametrize(("rows", "inner", "columns"), [(1, 1, 1), (66, 32, 1000), (1000, 40, 48), (500, 241, 192)])
def test_strips_make_the_whole_product(rows, inner, columns):
    chance = np.random.default_rng(0)
    left, right = chance.normal(size=(rows, inner)), chance.normal(size=(inner, columns))
    np.testing.assert_allclose(product(left, right, np.empty((rows, columns))), left @ right, atol=1e-10)
