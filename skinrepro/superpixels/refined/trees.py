"""Gradient-boosted trees: fitted by scikit-learn, then stored and evaluated as a plain array.

The array is (trees, nodes, 5) float32. A node holds the cue that it tests, its threshold, its two children and its
value. Node 0 is the root, and a leaf is its own child. The leaves' values add up to the log-odds of lesion. Unlike a
pickled model, an array runs no code when it is loaded, and does not depend on scikit-learn's version.
"""

from typing import TYPE_CHECKING

import numpy as np
from numba import njit

if TYPE_CHECKING:
    from sklearn.ensemble import HistGradientBoostingClassifier

_CUE, _THRESHOLD, _LEFT, _RIGHT, _VALUE = range(5)
_DEPTH = 6
_LEAVES = 32
TREE_SHAPE = (2 * _LEAVES - 1, 5)


def fit_model(cues: np.ndarray, lesion: np.ndarray, weights: np.ndarray, count: int) -> HistGradientBoostingClassifier:
    """Fit scikit-learn's boosted trees.

    Args:
        cues: (N, C), a row for each superpixel.
        lesion: (N,) bool, which of them are lesion.
        weights: (N,), how much each counts. Only their ratios matter.
        count: The number of trees.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(
        max_iter=count,
        learning_rate=0.07,
        max_depth=_DEPTH,
        max_leaf_nodes=_LEAVES,
        min_samples_leaf=100,
        max_features=0.15,
        max_bins=63,
        l2_regularization=10.0,
        early_stopping=False,
        random_state=0,
    )
    return model.fit(cues, lesion, sample_weight=weights / weights.mean())


def as_array(model: HistGradientBoostingClassifier) -> np.ndarray:
    """The trees of a model from `fit_model`, as an array.

    This reads two private attributes, because the model has no public view of its trees. `GradientBoostingClassifier`
    has one, but it sorts the rows for every split on one core, and has no L2 penalty. A test holds the result to the
    model's own `predict_proba`. Segmenting never comes here.
    """
    rounds = model._predictors
    starting_log_odds = model._baseline_prediction.item()

    trees = np.zeros((len(rounds), *TREE_SHAPE))
    for tree, (predictor,) in zip(trees, rounds, strict=True):
        nodes = predictor.nodes
        used = np.arange(len(nodes))
        tree[used, _CUE] = nodes["feature_idx"]
        tree[used, _THRESHOLD] = nodes["num_threshold"]
        tree[used, _LEFT] = np.where(nodes["is_leaf"], used, nodes["left"])
        tree[used, _RIGHT] = np.where(nodes["is_leaf"], used, nodes["right"])
        tree[used, _VALUE] = nodes["value"]
    trees[0, :, _VALUE] += starting_log_odds  # every row reaches exactly one leaf of the first tree
    return trees.astype(np.float32)


def averaged(*sets: np.ndarray) -> np.ndarray:
    """One set of trees whose log-odds are the mean of these sets'."""
    trees = np.concatenate(sets)
    trees[:, :, _VALUE] /= len(sets)
    return trees


@njit(cache=True, nogil=True)
def chance_of_lesion(trees: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """The trees' chance (N,), from 0 to 1, that each row of `cues` (N, C) is lesion.

    All rows take each step down a tree together, which leaves the processor no branch to mispredict.
    """
    columns = cues.T.astype(np.float32).copy()
    log_odds = np.zeros(len(cues))
    nodes = np.empty(len(cues), np.uint32)  # where each row is in the tree
    for tree in trees:
        indices = tree.astype(np.uint32)
        nodes[:] = 0
        for _ in range(_DEPTH):
            for row, node in enumerate(nodes):
                goes_right = columns[indices[node, _CUE], row] > tree[node, _THRESHOLD]
                nodes[row] = indices[node, _LEFT + goes_right]
        for row, node in enumerate(nodes):
            log_odds[row] += tree[node, _VALUE]
    return 1 / (1 + np.exp(-log_odds))
