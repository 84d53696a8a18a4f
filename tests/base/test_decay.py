"""Both forms of the kernels' exponential, against NumPy's in double precision."""

import numpy as np
import pytest

from s4vm_formula._base.compiled_decay import compiled_decay
from s4vm_formula._base.decay import plain_decay

pytestmark = pytest.mark.parametrize("decay", [plain_decay, compiled_decay])


@pytest.mark.parametrize("take_roots", [False, True])
def test_singles_are_within_a_millionth(decay, take_roots):
    given = np.r_[np.linspace(0, 60, 10_001), 1e30]
    expected = np.exp(-0.7 * (np.sqrt(given) if take_roots else given))
    found = decay(given.astype(np.float32), 0.7, take_roots)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)


def test_a_square_that_was_rounded_below_0_has_a_root(decay):
    assert decay(np.array([[-1e-20]], np.float32), 0.7, True) == pytest.approx(1)
