"""Everything that is read from two registered photographs, before any of it is judged."""

from dataclasses import dataclass, replace

import numpy as np

from skinrepro.change.appearance import Appearance, appearance_of
from skinrepro.change.border import Border
from skinrepro.change.frame import SharedFrame
from skinrepro.change.presence import Spot, contrasts_kept, other_spots
from skinrepro.change.regions import Region, regions_of
from skinrepro.change.registration import Fit
from skinrepro.change.visit import Visit

GONE_CONTRAST = 0.25  # a lesion that keeps less of its contrast is gone; cameras alone do not take so much
PRESENT_CONTRAST = 0.7  # one that keeps more is there, even if the model did not find it
# Most of a lesion that has doubled is new too. But then the other visit shows a part of it:
WITHIN_SHARE = 0.7  # a lesion with so much of itself inside this one,
PART_CONTRAST = 2.0  # and of the same contrast within this factor


@dataclass(frozen=True)
class Evidence:
    """What two registered photographs show.

    Attributes:
        frame: Both visits aligned, with their lesions as found or drawn.
        drawn: For each visit, whether the user drew its lesion.
        kept: For each visit's lesion, the share of its contrast that the other visit shows; NaN if unknown.
        spots: Other dark spots in the photographs.
        appearance: None if no lesion lies in the shared view.
        regions: The patches of change on its map, the strongest first.
        border: None if there are no two overlapping lesions to measure.
    """

    frame: SharedFrame
    drawn: tuple[bool, bool]
    kept: tuple[float, float]
    spots: list[Spot]
    appearance: Appearance | None
    regions: list[Region]
    border: Border | None

    @property
    def only_in(self) -> int | None:
        """The visit, 0 or 1, whose lesion the other does not show; None if there is none, or each has its own."""
        missed = [visit for visit in (0, 1) if self.kept[visit] < GONE_CONTRAST]
        if len(missed) != 1:
            return None
        visit, other = missed[0], 1 - missed[0]
        lesions = self.frame.lesions
        lies_within = (lesions[other] & lesions[visit]).sum() > WITHIN_SHARE * lesions[other].sum()
        is_a_part = lies_within and 1 / PART_CONTRAST < self.kept[other] < PART_CONTRAST
        return None if is_a_part else visit

    def swapped(self) -> Evidence:
        """The same with the visits in the other order."""
        return Evidence(
            frame=self.frame.swapped(),
            drawn=self.drawn[::-1],
            kept=self.kept[::-1],
            spots=[replace(spot, visit=1 - spot.visit) for spot in self.spots],
            appearance=self.appearance.swapped() if self.appearance else None,
            regions=[replace(region, darker=not region.darker) for region in self.regions],
            border=self.border.swapped() if self.border else None,
        )


def _border(
    frame: SharedFrame, appearance: Appearance, regions: list[Region], drawn: tuple[bool, bool]
) -> Border | None:
    if not (frame.lesions.all(axis=0) & frame.in_view).any():
        return None
    if all(drawn):
        return Border.of(frame.lesions, frame.in_view)
    return Border.followed(frame, appearance, regions, drawn.index(True) if any(drawn) else None)


def gather(before: Visit, after: Visit, fit: Fit, before_to_after: np.ndarray) -> Evidence:
    """Read two registered visits.

    Args:
        before: The first visit.
        after: The second.
        fit: Their registration.
        before_to_after: The transform to use: the fit's own, unless given scales set its zoom.
    """
    frame = SharedFrame.of(before, after, before_to_after)
    drawn = before.own_mask, after.own_mask
    whole = replace(frame, lesions=frame.with_margins)  # a pale surround may change too, and is no guide to the skin
    kept = contrasts_kept(whole)
    for visit in (0, 1):
        overlooked = not drawn[visit] and not frame.lesions[visit].any() and kept[1 - visit] > PRESENT_CONTRAST
        if overlooked:  # the other visit's outline says where to look
            frame.lesions[visit] = frame.lesions[1 - visit]
            whole.lesions[visit] = whole.lesions[1 - visit]
    spots = other_spots((before, after), before_to_after)
    evidence = Evidence(frame, drawn, kept, spots, appearance=None, regions=[], border=None)
    appearance = appearance_of(whole, fit, evidence.only_in)
    if appearance is None:
        return evidence

    either = whole.lesions[0] | whole.lesions[1]
    lesions = np.array([lesion if lesion.any() else either for lesion in whole.lesions])
    regions = regions_of(appearance, lesions)
    border = _border(frame, appearance, regions, drawn) if evidence.only_in is None else None
    return replace(evidence, appearance=appearance, regions=regions, border=border)
