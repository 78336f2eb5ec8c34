"""What a claim is, and the one rule that judges it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from skinrepro.imaging.scores import interval
from skinrepro.runs.results import Results

YES = "reproduced"
NO = "not reproduced"
OPEN = "depends on open settings"
TOO_SMALL = "not reached at this scale"
UNTESTED = "not testable here"
_FAR_ERRORS = 4  # standard errors; a 95% interval spans about two
RULE = (
    f"A claim is “{YES}” if our 95% interval lies wholly above zero and, where the paper gives a value, reaches "
    f"it. If it falls short, it is “{NO}” only after the paper's whole protocol, "
    "or if no reading in a recorded sweep of the open settings reaches it either. If some reading does, it "
    f"“{OPEN}”. Otherwise it is “{TOO_SMALL}”."
)


class Finding(NamedTuple):
    """What a run says about a claim: our value, how our protocol differs from the paper's, and the verdict."""

    ours: str
    differences: str
    verdict: str


@dataclass(frozen=True)
class Claim:
    """Something that a paper states.

    Attributes:
        text: The claim, in a few words.
        published: The paper's value, as a table's cell.
        evidence: The key of the catalogue's item that shows our side. The claim is judged if that can be made.
        judge: Computes the finding from the results.
    """

    text: str
    published: str
    evidence: str
    judge: Callable[[Results], Finding]


def reaches(values: pd.Series, claimed: float | None) -> bool:
    """Whether the 95% interval of these values' mean lies above zero, and reaches the claimed mean if there is one."""
    values = values.dropna()
    if values.empty:
        return False
    if claimed is not None and values.mean() + _FAR_ERRORS * values.sem() < claimed:
        return False  # no interval is that wide, and a sweep has hundreds of readings to bootstrap
    low, high = interval(values)
    return low > 0 and (claimed is None or high >= claimed)


def verdict(
    values: pd.Series, claimed: float | None, is_papers_protocol: bool = False, sweep: pd.DataFrame | None = None
) -> str:
    """Judge a claim by `RULE`.

    Args:
        values: Our value for each image: a score, or a paired difference.
        claimed: The published mean. None stands for an advantage of no stated size.
        is_papers_protocol: Whether the values come from the paper's whole protocol, with nothing left open.
        sweep: The same value under each reading of the open settings, with a row for each image.
    """
    if values.dropna().empty:
        return UNTESTED
    if reaches(values, claimed):
        return YES
    if sweep is None or sweep.empty:
        return NO if is_papers_protocol else TOO_SMALL
    return OPEN if any(reaches(sweep[reading], claimed) for reading in sweep) else NO
