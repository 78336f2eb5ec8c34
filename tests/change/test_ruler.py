import cv2
import numpy as np
import pytest

import skinrepro
from skinrepro.change.ruler import read_ruler
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.geometry import diameter, similarity, warp
from skinrepro.imaging.sizes import size_of
from skinrepro.support.errors import UsageError

SPACING_PX = 12


@pytest.fixture(scope="module")
def ruled(drawn):
    """A ruler of 31 ticks, of which every fifth is longer, on a base line."""
    image = cv2.line(drawn.image.copy(), (70, 345), (70 + 30 * SPACING_PX, 345), (40, 40, 40))
    for tick in range(31):
        x = 70 + tick * SPACING_PX
        cv2.line(image, (x, 345), (x, 335 if tick % 5 else 327), (40, 40, 40), 2)
    return image


def turned(image, zoom, degrees):
    centre = np.array(size_of(image)) / 2
    return warp(image, similarity(centre, centre, zoom, degrees), size_of(image), repeat_edge=True)


def test_the_ticks_give_millimetres_and_the_zoom(drawn, ruled):
    result = skinrepro.compare(ruled, turned(ruled, 0.85, 20), ruler_tick_mm=0.5)
    assert result.scale_from == "given scales" and "check them" not in result.reason
    assert result.diameter_before_mm == pytest.approx(diameter(drawn.mask) * 0.5 / SPACING_PX, rel=0.1)
    assert result.diameter_change_percent == pytest.approx(0, abs=1.5)
    assert "31 ticks over 15 mm" in result.reason


def test_hair_and_bubbles_are_no_ruler():
    assert read_ruler(phantom(1, features=("hair", "bubbles")).image) is None


def test_without_a_clear_or_believable_ruler_there_are_no_millimetres(drawn, ruled):
    result = skinrepro.compare(drawn.image, ruled, ruler_tick_mm=10)
    assert result.diameter_change_percent == pytest.approx(0, abs=1) and result.diameter_before_mm is None
    assert "no ruler is clear in before" in result.reason and "the ruler in after gave no scale" in result.reason
    with pytest.raises(UsageError, match="above zero"):
        skinrepro.compare(ruled, ruled, ruler_tick_mm=0)
