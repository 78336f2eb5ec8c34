"""What a person can do to a mask. Points are (x, y), in pixels of the photograph at its full size.

Each edit's `applied_to` takes a bool mask (H, W) and returns the edited one. The mask that it is given stays as it is.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from skinrepro.imaging.masks import fill_holes
from skinrepro.support.errors import UsageError

Point = Sequence[float]


def _whole_pixels(points: Sequence[Point]) -> np.ndarray:
    return np.round(points).astype(np.int32)


@dataclass(frozen=True)
class Stroke:
    """A round brush, drawn through some points. It paints lesion, or skin if `is_lesion` is false."""

    points: Sequence[Point]
    radius_px: float
    is_lesion: bool = True

    def applied_to(self, mask: np.ndarray) -> np.ndarray:
        canvas = mask.astype(np.uint8)
        points = _whole_pixels(self.points).tolist()
        width_px = max(round(2 * self.radius_px), 1)
        for start, end in pairwise([points[0], *points]):  # the first point twice, so that a click leaves a dot
            cv2.line(canvas, start, end, (int(self.is_lesion),), width_px)
        return canvas > 0


@dataclass(frozen=True)
class Patch:
    """The inside of a polygon becomes lesion, or skin if `is_lesion` is false."""

    corners: Sequence[Point]
    is_lesion: bool = True

    def applied_to(self, mask: np.ndarray) -> np.ndarray:
        return cv2.fillPoly(mask.astype(np.uint8), [_whole_pixels(self.corners)], (int(self.is_lesion),)) > 0


@dataclass(frozen=True)
class FillHoles:
    """Skin that the lesion encloses becomes lesion, so that brushing along a border is enough."""

    def applied_to(self, mask: np.ndarray) -> np.ndarray:
        return fill_holes(mask)


@dataclass(frozen=True)
class Ruler:
    """Two marks of a ruler in the photograph, and the distance between them. It sets the scale."""

    start: Point
    end: Point
    length_mm: float

    def __post_init__(self) -> None:
        if not 0 < self.length_mm < math.inf:
            raise UsageError(f"The ruler's marks are {self.length_mm} mm apart; expected a number above zero.")
        if math.dist(self.start, self.end) < 1:
            raise UsageError("Both ends of the ruler are in one place. Choose two marks that lie far apart.")

    @property
    def mm_per_pixel(self) -> float:
        """The photograph's scale."""
        return self.length_mm / math.dist(self.start, self.end)

    def applied_to(self, mask: np.ndarray) -> np.ndarray:
        return mask


Edit = Stroke | Patch | FillHoles | Ruler
_KINDS: dict[str, type[Edit]] = {"Stroke": Stroke, "Patch": Patch, "FillHoles": FillHoles, "Ruler": Ruler}


def as_record(edit: Edit) -> dict[str, Any]:
    """An edit as JSON can hold it."""
    values = {name: np.asarray(value).tolist() for name, value in asdict(edit).items()}
    return {"kind": type(edit).__name__, "values": values}


def from_record(record: dict[str, Any]) -> Edit:
    """The edit that `as_record` stored."""
    return _KINDS[record["kind"]](**record["values"])
