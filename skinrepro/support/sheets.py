"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.support.files import atomic

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: Any) -> Any:
    """A spreadsheet would run a file name such as `=1+1.jpg`. An apostrophe keeps it text."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def write_csv(path: Path, rows: pd.DataFrame) -> None:
    texts = rows.select_dtypes(exclude="number").columns
    safe = rows.assign(**{name: rows[name].map(as_text) for name in texts})
    with atomic(path) as temporary:
        safe.round(4).to_csv(temporary, index=False, lineterminator="\n", errors="backslashreplace")


def read_csv(path: Path) -> pd.DataFrame:
    """Read one of the kit's own files."""
    return pd.read_csv(path, dtype={"image_id": str, "lesion_id": str}, keep_default_na=False, na_values=[""])
