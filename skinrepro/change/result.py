"""What `compare` returns."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from skinrepro.change.frame import SharedFrame
from skinrepro.change.visit import Visit
from skinrepro.imaging import drawing
from skinrepro.imaging.encoding import encoded
from skinrepro.imaging.sizes import resize
from skinrepro.support.pages import captioned_pictures

CHANGED = "changed"
NO_CHANGE_SEEN = "no change seen"
NOT_ASSESSED = "not assessed"


@dataclass(frozen=True)
class Comparison:
    """A row of changes.csv (see docs/compare.md for its columns), with the transform and the aligned pictures.

    Growth is positive, and None means not measured. The diameter is that of the circle of equal area. An
    uncertainty is the half-width of an interval that should hold the truth.

    Attributes:
        scale_from: What set the zoom between the visits: "skin" or "given scales".
        finding: "changed", "no change seen" or "not assessed". "No change seen" is said only if both size and
            appearance were assessed.
        changes: What was seen, in words.
        change_score: Higher is more change, and from 1 on the finding is "changed". None if not assessed.
        before_to_after: The 3×3 transform between the full-size photographs.
        frame: Both visits aligned, with the measured masks.
        change_map: Floats (H, W) in that frame: negative where the second visit is darker, positive where it is
            paler. Beyond ±1 counts as change. It is NaN where nothing was assessed.
        visits: Both photographs at the working size, each with its lesion as it was found or drawn.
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
    finding: str = NOT_ASSESSED
    changes: str = ""
    change_score: float | None = None
    before_to_after: np.ndarray | None = field(default=None, repr=False)
    frame: SharedFrame | None = field(default=None, repr=False)
    change_map: np.ndarray | None = field(default=None, repr=False)
    visits: tuple[Visit, ...] = field(default=(), repr=False)

    @property
    def transform(self) -> np.ndarray | None:
        """The same as `before_to_after`."""
        return self.before_to_after

    def measured_masks(self) -> list[np.ndarray]:
        """The lesion in each photograph, as a bool mask of that photograph's full size.

        These are the masks that were measured or, where nothing was, those that were found. The list is empty
        if the photographs could not be read.
        """
        masks = []
        for number, visit in enumerate(self.visits):
            lesion = self.frame.lesion_in(visit, number) if self.frame and not visit.own_mask else visit.lesion
            masks.append(resize(lesion, visit.full_size))
        return masks

    def row(self) -> dict[str, Any]:
        """The columns of changes.csv, in order."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr}

    def summary(self) -> str:
        """The finding, the size and the reason in a line."""
        parts = [f"{self.finding}: {self.changes}" if self.changes else self.finding]
        if self.finding != NOT_ASSESSED and self.diameter_change_percent is not None:
            parts.append(f"diameter {self.diameter_change_percent:+.1f}% ± {self.diameter_uncertainty_percent:.1f}")
        return "; ".join(filter(None, [*parts, self.reason]))

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(f"Comparison({self.summary()})")

    def _repr_html_(self) -> str:
        """In a notebook: the summary above both visits with their borders, aligned if they could be."""
        if self.frame is None:
            pictures = [drawing.contour(visit.image, visit.lesion) for visit in self.visits]
            captions = "Before", "After, not aligned"
        else:
            pictures = list(map(drawing.contour, self.frame.images, self.frame.lesions, strict=True))
            captions = "Before", "After, aligned and with the skin's colour matched"
        return captioned_pictures(self.summary(), dict(zip(captions, map(encoded, pictures), strict=False)))

    def noting(self, *remarks: str) -> Comparison:
        """The same result, with remarks added to its reason."""
        return replace(self, reason="; ".join(filter(None, (self.reason, *remarks))))
