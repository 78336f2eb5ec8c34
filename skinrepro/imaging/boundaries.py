"""How far a predicted border lies from the true one.

Distances are in per cent of the picture's diagonal, so that pictures of different resolutions compare.
"""

import cv2
import numpy as np

NAMES = ("HD95", "ASD", "BF")
TOLERANCE_PERCENT = 0.8  # of the diagonal: a border this near counts as found, as in the DAVIS benchmark
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def _border_points(mask: np.ndarray) -> np.ndarray:
    """The lesion's pixels (N, 2) that have skin or the frame's edge above, below or beside them."""
    pixels = mask.astype(np.uint8)
    left, top, width, height = cv2.boundingRect(pixels)
    lesion = pixels[top : top + height, left : left + width]
    inner = cv2.erode(lesion, _CROSS, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.reshape(cv2.findNonZero(lesion - inner), (-1, 2)) + np.array([left, top])


def boundary_scores(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Three scores of a border, from each border pixel's distance to the other mask's border.

    If both masks are empty, they agree perfectly. If one is, its border is taken to be a whole diagonal away.

    Args:
        predicted: A bool mask (H, W).
        truth: The true mask, of the same shape.

    Returns:
        HD95, the 95th percentile of the distances of both borders together; ASD, their mean; and BF, the F-score
        of the two shares of a border that lie within `TOLERANCE_PERCENT` of the other.
    """
    from scipy.spatial import KDTree

    if not (predicted.any() and truth.any()):
        both_empty = not (predicted.any() or truth.any())
        return {"HD95": 0.0, "ASD": 0.0, "BF": 1.0} if both_empty else {"HD95": 100.0, "ASD": 100.0, "BF": 0.0}

    percent_per_px = 100 / np.hypot(*truth.shape)
    found = _border_points(predicted)
    true = _border_points(truth)
    found_to_true = KDTree(true).query(found)[0] * percent_per_px
    true_to_found = KDTree(found).query(true)[0] * percent_per_px
    distances = np.concatenate([found_to_true, true_to_found])

    precision = np.mean(found_to_true <= TOLERANCE_PERCENT)
    recall = np.mean(true_to_found <= TOLERANCE_PERCENT)
    f_score = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
    return {"HD95": float(np.percentile(distances, 95)), "ASD": float(distances.mean()), "BF": float(f_score)}
