"""Write tables and figures in each of their formats, without replacing anybody's work."""

import tempfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from skinrepro.report.entries import Entry
from skinrepro.report.style import markdown, rendered
from skinrepro.support.files import write_bytes
from skinrepro.support.ownership import Ledger
from skinrepro.support.sheets import write_csv

_LATEX_SYMBOLS = {"×": r"$\times$", "±": r"$\pm$", "≥": r"$\geq$", "α": r"$\alpha$", "−": "$-$", "–": "--", ">": "$>$"}
_COMPUTED_FILES = ("tables/{}.csv", "tables/{}.md", "tables/{}.tex", "charts/{}.png", "charts/{}.pdf")


def as_csv(rows: pd.DataFrame) -> bytes:
    """What `write_csv` would write."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        write_csv(path, rows)
        return path.read_bytes()


def as_latex(table: pd.DataFrame, caption: str) -> str:
    """A booktabs table in which every cell stays text."""
    styled = table.style.hide().format(escape="latex").format_index(escape="latex", axis="columns")
    latex = styled.to_latex(hrules=True, column_format="l" * len(table.columns), caption=caption)
    return latex.translate(str.maketrans(_LATEX_SYMBOLS))


def table_csv(table: pd.DataFrame, caption: str) -> bytes:
    """A table of the report as CSV, with its caption in a last column."""
    return as_csv(table.assign(data=caption))


def table_files(stem: str, table: pd.DataFrame, caption: str) -> dict[str, bytes | str]:
    """A table as STEM.csv, STEM.md and STEM.tex: the content of each, by its name."""
    return {
        f"{stem}.csv": table_csv(table, caption),
        f"{stem}.md": f"{markdown(table)}\n\n{caption}\n",
        f"{stem}.tex": as_latex(table, caption),
    }


def files_of(entry: Entry) -> dict[str, bytes | str]:
    """The content of each of an entry's files, by its place below a folder of figures."""
    files: dict[str, bytes | str] = {}
    caption = entry.source.caption
    if entry.table is not None:
        files |= table_files(f"tables/{entry.key}", entry.table, caption)
    if entry.figure is not None:
        files[f"charts/{entry.key}.pdf"] = rendered(entry.figure, "pdf")
    if entry.image:
        files[entry.image_file] = entry.image
    return files


class Output:
    """A folder in which only the kit's own, unedited files are replaced. Anybody's work is set aside first.

    Args:
        folder: The folder that holds the ledger: a run, or recorded results.
        recoverable: Further files that may be replaced, because their content is safe elsewhere.
    """

    def __init__(self, folder: Path, recoverable: Collection[Path] = ()) -> None:
        self._ledger = Ledger(folder)
        self._recoverable = recoverable

    def _adopt(self, path: Path) -> None:
        if path in self._recoverable and path.is_file():
            self._ledger.note(path)

    def write(self, path: Path, content: bytes | str) -> None:
        """Write one file, unless it has this content already."""
        if isinstance(content, str):
            content = content.encode(errors="backslashreplace")
        if path.is_file() and path.read_bytes() == content:
            return
        self._adopt(path)
        with self._ledger.replacing(path):
            write_bytes(path, content)

    def remove(self, path: Path) -> None:
        """Free a name, so that the file is no longer taken for a present result."""
        self._adopt(path)
        self._ledger.remove(path)

    def keep(self, entry: Entry, figures: Path) -> None:
        """Write an entry's files below `figures`, and remove those of a table or chart that has no results now."""
        files = files_of(entry)
        for name, content in files.items():
            self.write(figures / name, content)
        if not files:
            for pattern in _COMPUTED_FILES:
                self.remove(figures / pattern.format(entry.key))
