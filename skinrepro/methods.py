"""Every segmentation method by name, behind one call."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from skinrepro.errors import UsageError
from skinrepro.files import at_home, stamp
from skinrepro.images import resize, shrink
from skinrepro.metrics import score
from skinrepro.outline import Outline
from skinrepro.photographs import photographs, reduced

Segmenter = Callable[[np.ndarray], Outline]

NETWORKS = {  # the trained networks that each method runs, in order
    "two-stage": ("detector", "skinnet-crops"),
    "two-stage-tuned": ("detector-tuned", "skinnet-crops-tuned"),
    "skinnet": ("skinnet",),
    "skinnet-tuned": ("skinnet-tuned",),
}
METHODS = ("default", *NETWORKS, "lf-slic", "lf-slic-refined", "otsu", "threshold")
NO_LESION = Outline(np.zeros((2, 2), np.float32), 0.0)


def weights_file(run: Path, network: str, fold: int = 0) -> Path:
    return run / "weights" / f"{network}-fold{fold}.safetensors"


@cache
def _shadings() -> np.ndarray:
    """An orthonormal basis of the quadratic surfaces over 32×32 pixels."""
    x, y = np.indices((32, 32)).reshape(2, -1) / 32
    return np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y]))[0]


def _is_blank(image: np.ndarray) -> bool:
    """Whether the frame holds nothing but an even or evenly shaded colour. Thresholds would still split it."""
    lab = cv2.cvtColor(resize(image, (32, 32)).astype(np.float32) / 255, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    return bool(np.linalg.norm(lab - _shadings() @ (_shadings().T @ lab), axis=1).max() < 2)


def _of_mask(mask: np.ndarray, confidence: float = float("nan")) -> Outline:
    return Outline(cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.5), confidence)


def _lf_slic(image: np.ndarray) -> Outline:
    from skinrepro.superpixels.baselines import otsu
    from skinrepro.superpixels.lf_slic import lf_slic

    steps = lf_slic(image)  # it gives no chances, so its confidence is its agreement with a plain threshold
    return _of_mask(steps.mask, score(steps.mask, otsu(steps.image))["JI"])


def _without_network(method: str) -> Segmenter:
    from skinrepro.superpixels import baselines, refined

    if method == "lf-slic":
        return _lf_slic
    if method == "lf-slic-refined":
        return refined.refined_outline
    threshold = baselines.otsu if method == "otsu" else baselines.skin_distance
    return lambda image: _of_mask(threshold(shrink(image, 256)))


@lru_cache(maxsize=2)
def _with_network(method: str, stamps: tuple[tuple[str, int, int], ...]) -> Segmenter:
    from skinrepro.nets.predict import CompactSegmenter, TwoStage, shipped

    paths = [Path(path) for path, *_ in stamps]
    if not paths:
        return shipped()
    return CompactSegmenter(*paths) if method == "default" else TwoStage(*paths[::-1])


def _weight_files(method: str, weights: str | Path | None, fold: int) -> list[Path]:
    if weights is None:
        if method != "default":
            raise UsageError(
                f"{method} ships no weights. Give --weights RUN, a folder that `skinrepro reproduce` made."
            )
        return []
    place, networks = at_home(weights), NETWORKS.get(method, ("compact",))
    paths = [place] if place.is_file() and len(networks) == 1 else [weights_file(place, n, fold) for n in networks]
    for path in paths:
        if not path.is_file():
            raise UsageError(f"{method} needs {path}, which is missing. `skinrepro reproduce --out {place}` trains it.")
    return paths


def _unless_blank(find: Segmenter, image: np.ndarray) -> Outline:
    return NO_LESION if _is_blank(image) else find(image)


def segmenter(method: str = "default", weights: str | Path | None = None, fold: int = 0) -> Segmenter:
    """A function from an image to its `Outline`. Networks are loaded once and kept."""
    if method not in METHODS:
        raise UsageError(f"There is no method {method!r}. Choose one of {', '.join(METHODS)}.")
    if method == "default" or method in NETWORKS:
        stamps = tuple(stamp(path) for path in _weight_files(method, weights, fold))
        return partial(_unless_blank, _with_network(method, stamps))
    if weights is not None:
        raise UsageError(f"{method} has no network, so it takes no weights.")
    return partial(_unless_blank, _without_network(method))


def segment(image: np.ndarray | str | Path, method: str = "default", weights: str | Path | None = None) -> Any:
    """The lesion in an RGB uint8 image (H, W, 3) or a picture file, as a bool mask (H, W).

    The mask is empty if no lesion is found. `weights` is a run folder; the two-stage and SkinNet methods
    need one. A folder gives a dict from each photograph's path to its mask. To write masks, overlays and
    measurements without holding them in memory, use `skinrepro.batch.segment_files`.
    """
    if isinstance(image, str | Path) and Path(image).is_dir():
        return {path: segment(path, method, weights) for path in photographs([image])}
    small, size = reduced(image)
    return segmenter(method, weights)(small).mask(size)
