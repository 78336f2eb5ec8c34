"""What a claim is, and the two rules that judge one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from skinrepro.imaging.scores import interval
from skinrepro.runs.results import Results

YES = "reproduced"
NO = "not reproduced"
UNTESTED = "not testable here"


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


def verdict(values: pd.Series, claimed: float, allowance: float = 0.0) -> str:
    """Judge a claimed mean: it is reproduced if our 95% interval reaches it.

    Args:
        values: Our value for each image.
        claimed: The published mean.
        allowance: If the interval falls short by no more than this, the run cannot tell.
    """
    values = values.dropna()
    if values.empty:
        return UNTESTED
    _, high = interval(values)
    if high >= claimed:
        return YES
    return UNTESTED if high + allowance >= claimed else NO


def beats(differences: pd.Series) -> str:
    """Judge a claimed advantage: it is reproduced if the whole interval of the paired differences is above zero."""
    differences = differences.dropna()
    if differences.empty:
        return UNTESTED
    low, _ = interval(differences)
    return YES if low > 0 else NO
