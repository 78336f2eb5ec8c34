"""What `compare` returns."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from skinrepro.change.frame import SharedFrame


@dataclass(frozen=True)
class Comparison:
    """A row of changes.csv (see docs/compare.md for its columns), with the transform and the aligned pictures.

    Growth is positive, and None means not measured. The diameter is that of the circle of equal area. An
    uncertainty is the half-width of an interval that should hold the truth.

    Attributes:
        scale_from: What set the zoom between the visits: "skin" or "given scales".
        before_to_after: The 3×3 transform between the full-size photographs.
        frame: Both visits aligned, with the measured masks.
    """

    before: str = ""
    after: str = ""
    registered: bool = False
    reason: str = ""
    diameter_change_percent: float | None = None
    diameter_uncertainty_percent: float | None = None
    area_change_percent: float | None = None
    area_uncertainty_percent: float | None = None
    longest_diameter_change_percent: float | None = None
    diameter_before_mm: float | None = None
    diameter_change_mm: float | None = None
    diameter_uncertainty_mm: float | None = None
    area_change_mm2: float | None = None
    longest_diameter_change_mm: float | None = None
    asymmetry_change: float | None = None
    border_irregularity_change: float | None = None
    colour_spread_change: float | None = None
    colour_change_delta_e: float | None = None
    border_seen_percent: float | None = None
    scale_from: str = ""
    matched_patches: int = 0
    before_to_after: np.ndarray | None = field(default=None, repr=False)
    frame: SharedFrame | None = field(default=None, repr=False)

    @property
    def transform(self) -> np.ndarray | None:
        """The same as `before_to_after`."""
        return self.before_to_after

    def row(self) -> dict[str, Any]:
        """The columns of changes.csv, in order."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}

    def noting(self, remark: str) -> "Comparison":
        """The same result, with a remark added to its reason."""
        return replace(self, reason=f"{self.reason}; {remark}" if self.reason else remark)
