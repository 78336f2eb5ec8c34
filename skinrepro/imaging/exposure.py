"""Pictures that show too little to be segmented: blank, too dark or too bright."""

from functools import cache

import cv2
import numpy as np

from skinrepro.imaging.sizes import resize

TOO_DARK = "too dark to judge"
TOO_BRIGHT = "too bright to judge"

_SIDE = 32  # all is judged on a thumbnail of this side, where noise has averaged out
_VISIBLE_DELTA_E = 2  # a smaller difference in CIELAB can hardly be seen
# Levels of the brightest channel. No training image of ISIC 2017 comes near either.
_NEARLY_BLACK = 40
_DIM = 80
_WHITE = 245


def thumbnail_of(image: np.ndarray) -> np.ndarray:
    return resize(image, (_SIDE, _SIDE))


@cache
def _shadings() -> np.ndarray:
    """An orthonormal basis (pixels, 6) of the quadratic surfaces over the thumbnail."""
    x, y = np.indices((_SIDE, _SIDE)).reshape(2, -1) / _SIDE
    surfaces = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    basis, _ = np.linalg.qr(surfaces)
    return basis


def is_blank(thumbnail: np.ndarray) -> bool:
    """Whether the frame holds nothing but an even or evenly shaded colour. Thresholds would still split it."""
    lab = cv2.cvtColor(thumbnail.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    shading = _shadings() @ (_shadings().T @ lab)
    detail = np.linalg.norm(lab - shading, axis=1)
    return bool(detail.max() < _VISIBLE_DELTA_E)


def _brightness(thumbnail: np.ndarray) -> float:
    """The level of the picture's bright parts, which are skin. A few glints do not count."""
    return float(np.percentile(thumbnail.max(axis=2), 97))


def is_nearly_black(thumbnail: np.ndarray) -> bool:
    """Whether the picture is so dark that no outline in it can be trusted."""
    return _brightness(thumbnail) < _NEARLY_BLACK


def poor_exposure(thumbnail: np.ndarray) -> str:
    """TOO_DARK or TOO_BRIGHT if the exposure could hide a lesion, and otherwise ""."""
    if _brightness(thumbnail) < _DIM:
        return TOO_DARK
    is_lit = thumbnail.max(axis=2) >= _NEARLY_BLACK
    is_white = thumbnail.min(axis=2) >= _WHITE
    return TOO_BRIGHT if is_white[is_lit].mean() > 0.5 else ""
