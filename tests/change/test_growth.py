import numpy as np
import pytest

from skinrepro.change import growth
from skinrepro.imaging.geometry import diameter


@pytest.mark.parametrize("kind", growth.KINDS)
def test_simulated_growth_is_as_asked_and_leaves_the_skin(drawn, kind):
    image, mask = growth.grow_lesion(drawn.image, drawn.mask, 1.2, kind)
    assert diameter(mask) / diameter(drawn.mask) == pytest.approx(1.2, abs=0.01)
    assert np.array_equal(image[:30], drawn.image[:30])
