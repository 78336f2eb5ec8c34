from itertools import pairwise

import numpy as np
import pytest

from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.labelling import LESION, grubbs_bound, label_rounds
from skinrepro.superpixels.settings import LfSlicSettings


def test_grubbs_bound_matches_the_two_sided_table():
    assert grubbs_bound(np.array([10, 20, 100]), 0.05) == pytest.approx([2.290, 2.708, 3.384], abs=2e-3)


def test_the_printed_bound_has_m_minus_one_in_place_of_t_squared():
    t = 3.833  # Student's t with 8 degrees of freedom, at 0.05 / 20
    assert grubbs_bound(10, 0.05, "printed") == pytest.approx(9 / 10**0.5 * (9 / (8 + t**2)) ** 0.5, abs=1e-3)


def test_skin_grows_from_the_border_one_ring_a_round_and_stops_at_the_lesion():
    rows, columns = np.indices((9, 9))
    ring = np.maximum(abs(rows - 4), abs(columns - 4))  # 4 on the border, 0 in the middle
    greys = np.where(ring <= 1, 60, 200 + 2 * (-1) ** (rows + columns))
    labels = np.kron(np.arange(81).reshape(9, 9), np.ones((4, 4), np.int32))
    graph = Graph.of(np.dstack([greys.ravel()[labels]] * 3).astype(np.uint8), labels)

    rounds = label_rounds(graph, LfSlicSettings(alpha=0.05, m_counts="superpixels", bandwidth="length"))

    assert [(regions == LESION).sum() for regions in rounds] == [49, 25, 9]
    assert np.array_equal(rounds[-1] == LESION, ring.ravel() <= 1)
    for earlier, later in pairwise(rounds):
        assert (later[earlier != LESION] != LESION).all()
