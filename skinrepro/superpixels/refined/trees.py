"""Gradient-boosted trees: fitted by scikit-learn, then stored and evaluated as plain arrays (no pickle)."""

import numpy as np
from numba import njit

_FEATURE, _THRESHOLD, _LEFT, _RIGHT, _VALUE = range(5)
_DEPTH, _LEAVES = 6, 32


def fit_trees(cues: np.ndarray, lesion: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """(trees, nodes, 5): each node's feature, threshold, two children and value. A leaf is its own child."""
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
    ).fit(cues, lesion, weights / weights.mean())
    trees = np.zeros((count, 2 * _LEAVES - 1, 5))
    for tree, (predictor,) in zip(trees, model._predictors, strict=True):
        nodes = predictor.nodes
        children = [np.where(nodes["is_leaf"], np.arange(len(nodes)), nodes[side]) for side in ("left", "right")]
        tree[: len(nodes)] = np.column_stack([nodes["feature_idx"], nodes["num_threshold"], *children, nodes["value"]])
    trees[0, :, _VALUE] += model._baseline_prediction.item()
    return trees.astype(np.float32)


@njit(cache=True, nogil=True)
def chance_of_lesion(trees: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """All rows step down a tree together, which leaves the processor no branch to mispredict."""
    logits, nodes, columns = np.zeros(len(cues)), np.empty(len(cues), np.uint32), cues.T.astype(np.float32).copy()
    for tree in trees:
        links, nodes[:] = tree.astype(np.uint32), 0
        for _ in range(_DEPTH):
            for row, node in enumerate(nodes):
                nodes[row] = links[node, _LEFT + (columns[links[node, _FEATURE], row] > tree[node, _THRESHOLD])]
        for row, node in enumerate(nodes):
            logits[row] += tree[node, _VALUE]
    return 1 / (1 + np.exp(-logits))
