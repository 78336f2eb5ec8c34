"""Gradient-boosted trees: fitted by scikit-learn, then stored and evaluated as plain arrays (no pickle)."""

import numpy as np
from numba import njit

_FEATURE, _THRESHOLD, _LEFT, _RIGHT, _VALUE = range(5)


def fit_trees(cues: np.ndarray, lesion: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """(trees, nodes, 5): each node's feature (-1 for a leaf), threshold, two children, and value."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(
        max_iter=count, max_leaf_nodes=24, min_samples_leaf=200, max_features=0.3, max_bins=63,
        l2_regularization=10.0, early_stopping=False, random_state=0,
    ).fit(cues, lesion, weights / weights.mean())  # fmt: skip
    trees = np.zeros((count, 2 * 24 - 1, 5))
    for tree, (predictor,) in zip(trees, model._predictors, strict=True):
        nodes = predictor.nodes
        feature = np.where(nodes["is_leaf"], -1, nodes["feature_idx"])
        tree[: len(nodes)] = np.column_stack(
            [feature, *(nodes[f] for f in ("num_threshold", "left", "right", "value"))]
        )
    trees[0, :, _VALUE] += model._baseline_prediction.item()
    return trees.astype(np.float32)


@njit(cache=True, nogil=True)
def chance_of_lesion(trees: np.ndarray, cues: np.ndarray) -> np.ndarray:
    logits = np.zeros(len(cues))
    for tree in trees:
        for row in range(len(cues)):
            node = 0
            while tree[node, _FEATURE] >= 0:
                right = cues[row, int(tree[node, _FEATURE])] > tree[node, _THRESHOLD]
                node = int(tree[node, _LEFT + right])
            logits[row] += tree[node, _VALUE]
    return 1 / (1 + np.exp(-logits))
