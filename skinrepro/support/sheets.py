"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import charset_normalizer
import numpy as np

from skinrepro.support.errors import InputError
from skinrepro.support.files import atomic

if TYPE_CHECKING:  # a single mask from the command line would wait longer for this import than for the network
    import pandas as pd

DECIMALS = 4
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SEPARATORS = ",;\t"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel, Numbers and LibreOffice save in


def as_text(value: Any) -> Any:
    """A spreadsheet would run a file name such as `=1+1.jpg`. An apostrophe keeps it text."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def as_cell(value: Any) -> str:
    """One value as the text of a cell. None and NaN give an empty cell."""
    if value is None:
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(round(float(value), DECIMALS))
    return str(as_text(value))


def write_csv(path: Path, rows: pd.DataFrame) -> None:
    """Write a table whole, with its numbers rounded and its text kept from running as a formula."""
    text_columns = rows.select_dtypes(exclude="number").columns
    safe = rows.assign(**{name: rows[name].map(as_text) for name in text_columns})
    with atomic(path) as temporary:
        safe.round(DECIMALS).to_csv(temporary, index=False, lineterminator="\n", errors="backslashreplace")


def read_csv(path: Path) -> pd.DataFrame:
    """Read one of the kit's own files. Ids stay text, and only an empty cell is missing."""
    import pandas as pd

    return pd.read_csv(path, dtype={"image_id": str, "lesion_id": str}, keep_default_na=False, na_values=[""])


class Dialect(NamedTuple):
    """How a table was saved."""

    separator: str = ","
    encoding: str = "utf_8"


def _decoded(path: Path) -> tuple[str, str]:
    match = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise InputError(f"{path} is no text file in UTF-8, UTF-16 or Windows' Western encoding. Save it as CSV UTF-8.")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def read_text(path: Path) -> str:
    """A text file in any of the encodings that spreadsheets save."""
    text, _ = _decoded(path)
    return text


def read_cells(path: Path) -> tuple[list[list[str]], Dialect]:
    """The rows of a table that a spreadsheet may have saved, with every cell as it was typed; and how it was saved."""
    text, encoding = _decoded(path)
    headings = text.partition("\n")[0]
    separator = max(_SEPARATORS, key=headings.count)
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Check its quotation marks.") from None
    return rows, Dialect(separator, encoding)
