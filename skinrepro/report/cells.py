"""How numbers are written in tables, and the groups of lesions that several tables share."""

import numpy as np
import pandas as pd

from skinrepro.data.manifests import published
from skinrepro.imaging.scores import interval

BLANK = "–"
NOT_AVAILABLE = "not available"
SIZES = {"small (under 5%)": 0.05, "medium (5–25%)": 0.25, "large (over 25%)": 1.0}  # at most this share of the frame


def number(value: float, digits: int = 3) -> str:
    """The value with so many decimals, or a dash if it is missing."""
    return BLANK if pd.isna(value) else f"{value:.{digits}f}"


def percent(share: float, digits: int = 1) -> str:
    """A share from 0 to 1 in per cent, or a dash if it is missing."""
    return BLANK if pd.isna(share) else f"{100 * share:.{digits}f}%"


def count_of(flags: pd.Series) -> str:
    """How many of the flags are true, as in "3 of 12 (25%)"."""
    count = f"{int(flags.sum())} of {len(flags)}"
    return f"{count} ({percent(flags.mean(), 0)})" if len(flags) else count


def interval_of(values: pd.Series, sign: str = "") -> str:
    """The 95% bootstrap interval of the mean over images, as in "0.687 to 0.722". A `sign` of "+" is always shown."""
    values = values.dropna()
    if values.empty:
        return BLANK
    low, high = interval(values)
    return f"{low:{sign}.3f} to {high:{sign}.3f}"


def with_interval(values: pd.Series, sign: str = "") -> str:
    """The mean with that interval, as in "0.705 (0.687 to 0.722)"."""
    if values.dropna().empty:
        return BLANK
    return f"{values.mean():{sign}.3f} ({interval_of(values, sign)})"


def reported(item: str, row: str, metric: str) -> float:
    """A published value, by its three keys in data_manifests/published.csv. NaN if we have no source for it."""
    rows = published()
    found = rows[(rows["item"] == item) & (rows["row"] == row) & (rows["metric"] == metric)]
    return float(found["value"].iloc[0]) if len(found) else np.nan


def size_class(shares: pd.Series) -> pd.Series:
    """The name in `SIZES` of each lesion, from its share of the frame."""
    return pd.cut(shares, [0, *SIZES.values()], labels=list(SIZES), include_lowest=True)


def groups_of(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """All the rows; then split by lesion size, and by diagnosis where it is known. No group is empty."""
    groups = {"all": rows}
    sizes = size_class(rows["lesion_share"])
    for name in SIZES:
        groups[name] = rows[sizes == name]
    for diagnosis, own in rows[rows["diagnosis"] != "unknown"].groupby("diagnosis"):
        groups[diagnosis] = own
    return {name: group for name, group in groups.items() if len(group)}
