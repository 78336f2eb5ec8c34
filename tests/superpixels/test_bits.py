import numpy as np
import pytest

from skinrepro.superpixels.bits import differences, lowest_bit, without_lowest_bit


@pytest.mark.parametrize("places", [[], [0], [63], [3, 31, 32, 62], list(range(64))])
def test_every_difference_is_visited_once_and_in_order(places):
    row = np.zeros(64, np.int32)
    row[places] = 7
    word = np.uint64(differences(row, np.zeros(64, np.int32)))
    visited = []
    while word:
        visited.append(lowest_bit(word))
        word = np.uint64(without_lowest_bit(word))
    assert visited == places
