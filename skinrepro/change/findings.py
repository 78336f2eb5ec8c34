"""From the evidence to a finding, in plain words. They describe the pictures; they are no diagnosis.

Each sign of change has a score that reaches 1 where it is beyond what unchanged pairs show. "No change seen" is a
claim of its own, and is made only if nothing stands in its way.
"""

import math
from dataclasses import dataclass

from skinrepro.change.evidence import Evidence
from skinrepro.change.presence import LESION_WIDTH, SPOT_CONTRAST
from skinrepro.change.regions import Region
from skinrepro.change.result import CHANGED, NO_CHANGE_SEEN, NOT_ASSESSED
from skinrepro.change.size import RIM_HINT, SizeChange

LEAST_SIZE = 0.04  # two cameras can make one lesion differ by nearly this much, however sharp its border
SIZE_PER_POINT = 0.03  # a size scores 1 once it passes that and its doubt, and one more for each 3% beyond
GONE_SCORE = 10.0  # as much as growth by a third
CONTRAST_FACTOR = 2.0  # cameras alone do not change a whole lesion's contrast so many times
MENTION_SHARE = 0.3  # a region that is weaker than this share of the strongest is not put into words

# What "no change seen" needs.
HIDDEN_GROWTH = 0.08  # the size's interval must rule out this much
BORDER_SEEN = 0.8
ASSESSED_SHARE = 0.8
DETECTION_LIMIT = 25.0  # in CIELAB units: beyond it, a plain blotch could pass unseen
BORDERLINE = 0.85  # the map must stay below this level
CONTRAST_HINT = 1.3  # and the lesion's contrast within this factor

REGION_WORDS = {
    (True, "inside"): "darker inside",
    (False, "inside"): "paler inside",
    (True, "at the border"): "darker at the border",
    (False, "at the border"): "paler at the border",
    (True, "beside"): "a new spot beside the lesion",
    (False, "beside"): "paler beside the lesion",
}


@dataclass(frozen=True)
class Finding:
    """What a pair shows.

    Attributes:
        finding: `CHANGED`, `NO_CHANGE_SEEN` or `NOT_ASSESSED`.
        changes: What was seen, in words.
        score: That of the strongest sign; None if the pair was not assessed.
        remarks: Why it was not assessed, if the size's own reason does not say so, and what else a reader should know.
    """

    finding: str
    changes: str
    score: float | None
    remarks: list[str]


Signs = dict[str, float]  # the words for each sign of change, and its score


def _size_signs(size: SizeChange, evidence: Evidence) -> Signs:
    if size.against_surround:  # its direction could mislead, so it is not named
        scores = _size_signs(size.against_surround, evidence).values()
        return {"another size, against the skin next to it": max(scores, default=0)}
    if size.change is None:
        return {}
    words = "larger" if size.change > 0 else "smaller"
    if all(evidence.drawn):
        words += ", by your masks"
    bar = max(size.doubt, LEAST_SIZE)
    excess = abs(size.change) - bar
    return {words: 1 + excess / SIZE_PER_POINT if excess > 0 else abs(size.change) / bar}


def _log_contrast_change(evidence: Evidence) -> float:
    """The log of the factor by which the whole lesion's contrast grew; 0 if it is unknown."""
    after_to_before, before_to_after = evidence.kept
    if not (after_to_before > 0 and before_to_after > 0):
        return 0.0
    return math.log(after_to_before / before_to_after) / 2


def _region_score(region: Region, evidence: Evidence) -> float:
    """Its peak, raised by up to as much again for its extent."""
    lesion_area = evidence.frame.lesions.any(axis=0).sum()
    return region.peak * (1 + min(float(region.mask.sum() / lesion_area), 1))


def _appearance_signs(evidence: Evidence) -> Signs:
    signs: Signs = {}
    for region in evidence.regions:
        if region.peak >= MENTION_SHARE * evidence.regions[0].peak:
            words = REGION_WORDS[region.darker, region.place]
            signs[words] = max(signs.get(words, 0), _region_score(region, evidence))

    contrast = _log_contrast_change(evidence)
    signs["darker all over" if contrast > 0 else "paler all over"] = abs(contrast) / math.log(CONTRAST_FACTOR)
    for spot in evidence.spots:
        if spot.only_here:
            words = REGION_WORDS[spot.visit == 1, "beside"]
            signs[words] = max(signs.get(words, 0), spot.contrast / SPOT_CONTRAST)
    return signs


def _obstacle(evidence: Evidence, size: SizeChange) -> str:
    """What stands in the way of "no change seen" for a pair that has a size and shows no sign of change."""
    appearance = evidence.appearance
    assert size.change is not None and size.seen is not None
    if appearance is None or appearance.assessed_share < ASSESSED_SHARE:
        return "hair, glare or other marks hide too much of the lesion"
    if appearance.detection_limit > DETECTION_LIMIT:
        return "the pictures differ too much in detail for a change inside the lesion to show"
    if appearance.peak > BORDERLINE or abs(appearance.rim_level) > RIM_HINT:
        return "the pictures differ slightly, by too little to tell a change from the lighting"
    if abs(_log_contrast_change(evidence)) > math.log(CONTRAST_HINT):
        return "the whole lesion's contrast differs, which a change or the cameras could cause"
    if abs(size.change) > size.doubt:
        return "the size differs slightly, by too little to tell growth from the cameras"
    if appearance.shadow_nearby:
        return "a patch at the edge of the view, near the lesion, could be a shadow or a spot"
    if size.seen < BORDER_SEEN:
        return "too much of the border is out of view to rule out growth"
    if abs(size.change) + size.doubt > HIDDEN_GROWTH:
        return "the size is too uncertain to rule out growth"
    return ""


def finding_of(evidence: Evidence, size: SizeChange) -> Finding:
    """Combine the size with the appearance."""
    remarks = []
    if any(spot.width > LESION_WIDTH for spot in evidence.spots):
        remarks.append("a second lesion is in view, and only the outlined one was measured")
    if evidence.only_in is not None:
        words = "the lesion is gone, or has all but faded" if evidence.only_in == 0 else "the lesion is new"
        return Finding(CHANGED, words, GONE_SCORE, remarks)

    signs = _size_signs(size, evidence) | _appearance_signs(evidence)
    seen = [words for words, score in signs.items() if score >= 1]
    if seen:
        return Finding(CHANGED, "; ".join(seen), max(signs.values()), remarks)
    if size.change is None:
        return Finding(NOT_ASSESSED, "", None, remarks)
    obstacle = _obstacle(evidence, size)
    if obstacle:
        return Finding(NOT_ASSESSED, "", None, [obstacle, *remarks])
    assert evidence.appearance
    return Finding(NO_CHANGE_SEEN, "", max(evidence.appearance.peak, *signs.values()), remarks)
