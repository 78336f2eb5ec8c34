"""How numbers are written in tables."""

import numpy as np
import pandas as pd

from skinrepro.data.manifests import published
from skinrepro.imaging.scores import interval

NOT_AVAILABLE = "not available"
SIZES = {
    "small (under 5%)": 0.05,
    "medium (5–25%)": 0.25,
    "large (over 25%)": 1.0,
}  # the lesion's share of the frame


def number(value: float, digits: int = 3) -> str:
    return "–" if pd.isna(value) else f"{value:.{digits}f}"


def percent(share: float, digits: int = 1) -> str:
    return "–" if pd.isna(share) else f"{100 * share:.{digits}f}%"


def count_of(flags: pd.Series) -> str:
    return f"{int(flags.sum())} of {len(flags)}" + (f" ({percent(flags.mean(), 0)})" if len(flags) else "")


def with_interval(values: pd.Series, sign: str = "") -> str:
    """The mean, and its 95% bootstrap interval over images."""
    if (values := values.dropna()).empty:
        return "–"
    return "{0:{3}.3f} ({1:{3}.3f} to {2:{3}.3f})".format(values.mean(), *interval(values), sign)


def reported(item: str, row: str, metric: str) -> float:
    """A published value; NaN if we have no source for it."""
    rows = published()
    found = rows[(rows["item"] == item) & (rows["row"] == row) & (rows["metric"] == metric)]["value"]
    return float(found.iloc[0]) if len(found) else np.nan


def size_class(shares: pd.Series) -> pd.Series:
    return pd.cut(shares, [-1, *SIZES.values()], labels=list(SIZES))
