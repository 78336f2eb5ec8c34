import numpy as np
from scipy.spatial.distance import cdist

from skinrepro.sp_sift.features import Features
from skinrepro.sp_sift.matching import judge, match


def described_as(descriptors):
    return Features(np.zeros((len(descriptors), 2)), descriptors)


def test_it_is_lowes_ratio_test_however_many_features_there_are():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=(2500, 4)), rng.normal(size=(50, 4))
    distances = cdist(first, second)
    nearest, runner_up = np.sort(distances, axis=1)[:, :2].T
    clear = np.flatnonzero(nearest < 0.8 * runner_up)

    pairs = match(described_as(first), described_as(second))

    assert 0 < len(clear) < 2500
    assert np.array_equal(pairs, np.column_stack([clear, distances.argmin(axis=1)[clear]]))


def test_two_identical_rivals_give_no_match():
    assert len(match(described_as(np.ones((1, 4))), described_as(np.ones((2, 4))))) == 0


def test_true_and_false_positives_and_false_negatives_count_as_defined():
    # In turn: a right match, a wrong one, a feature that suits both equally, and one that is out of view.
    places = np.array([[1.0, 1], [20, 20], [30, 30], [99, 1]])
    first = Features(places, np.array([[1, 0], [0, 1], [0.5, 0.5], [1, 0]]))
    second = Features(np.array([[2.0, 1], [40, 40]]), np.eye(2))
    judged = judge(first, second, np.eye(3), (50, 50))
    assert judged.correct.tolist() == [True, False]
    assert judged.unmatched == 1
