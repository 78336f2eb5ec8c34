import numpy as np
from sklearn.cluster import MeanShift
from sklearn.metrics import adjusted_rand_score

from skinrepro.superpixels.mean_shift import mean_shift


def test_it_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    peaks = rng.uniform(0, 30, (4, 5))
    points = peaks[rng.integers(4, size=200)] + rng.normal(0, 1, (200, 5))
    groups = mean_shift(points / 5)
    assert set(groups) == {0, 1, 2, 3}
    assert adjusted_rand_score(groups, MeanShift(bandwidth=5).fit(points).labels_) == 1
