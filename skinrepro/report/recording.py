"""Recorded results, such as the kit's `figures/`: copy a run there, and make their page from their CSV files."""

import json
import subprocess
from pathlib import Path, PureWindowsPath
from typing import Any

from skinrepro.data.synthetic import phantom_dataset
from skinrepro.report.catalogue import SECTIONS
from skinrepro.report.entries import Entry, all_entries, draw_picture
from skinrepro.report.files import Output, as_csv
from skinrepro.report.style import markdown
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.runs.tables import TABLES
from skinrepro.support.errors import InputError

_PRIVATE_TABLES = ("follow_ups", "fine_tuning")  # these are made from a user's own photographs
_PHANTOMS = 24  # the pictures' examples are chosen from so many
_INTRODUCTION = (
    "`skinrepro figures` writes this page from the per-image files in [results/](results); [run.json](run.json) has "
    "the settings and versions. [How to read it](../docs/results.md). Figures with photographs show synthetic "
    "phantoms here; a run draws them from its own images."
)


def _committed(folder: Path) -> set[Path]:
    """The files that are exactly as in git's last commit. A clone has no ledger, but git can restore these."""

    def listed(*command: str) -> set[Path]:
        done = subprocess.run(["git", *command], cwd=folder, capture_output=True, check=True)
        return {folder / name for name in done.stdout.decode(errors="replace").split("\0") if name}

    try:
        tracked = listed("ls-tree", "-r", "-z", "--name-only", "HEAD")
        changed = listed("diff", "-z", "--name-only", "--relative", "HEAD")
    except OSError, subprocess.CalledProcessError:  # not in a clone
        return set()
    return tracked - changed


def _page(results: Results, sections: dict[str, list[Entry]]) -> str:
    paragraphs = ["# Recorded results", f"Measured on {results.caption}. {_INTRODUCTION}"]
    for section, entries in sections.items():
        paragraphs.append(f"## {section}")
        for entry in entries:
            paragraphs.append(f"### {entry.heading}")
            if entry.table is not None:
                paragraphs.append(markdown(entry.table))
            if entry.image:
                paragraphs.append(f"![{entry.heading}]({entry.image_file})")
            paragraphs.append(entry.note)
    return "\n\n".join(paragraphs) + "\n"


def rebuild(folder: Path) -> None:
    """Make the tables, the charts and README.md of recorded results again, from their CSV files.

    A file of one of those names that somebody has written or edited is set aside, not replaced.
    """
    results = Results(folder)
    sections = all_entries(results)
    output = Output(folder, recoverable=_committed(folder))
    for entries in sections.values():
        for entry in entries:
            output.keep(entry, folder)
    output.write(folder / "README.md", _page(results, sections))


def draw_cover(folder: Path) -> None:
    """Write cover.jpg, the README's picture, beside recorded results."""
    from skinrepro.report.cover import cover  # it runs the networks, and nothing else here needs torch

    Output(folder, recoverable=_committed(folder)).write(folder / "cover.jpg", cover())


def _without_paths(record: dict[str, Any]) -> dict[str, Any]:
    """A run's record with only the last name of each folder. `PureWindowsPath` splits at either kind of slash."""
    public = record | {"data": PureWindowsPath(record["data"]).name}
    if "test_sets" in record:
        public["test_sets"] = {name: _without_paths(entry) for name, entry in record["test_sets"].items()}
    return public


def _require_room(folder: Path) -> None:
    is_empty = not folder.exists() or not any(folder.iterdir())
    is_recorded = (folder / "run.json").exists() and not (folder / "weights").exists()
    if not (is_empty or is_recorded):
        raise InputError(f"{folder} holds something other than recorded results. Choose another folder.")


def record(source: Path, folder: Path) -> None:
    """Copy a finished run's results into a folder, without its paths, its user's pairs or any photograph.

    Args:
        source: The folder of a run on all of ISIC 2017, with any profile but `demo`.
        folder: An empty folder, or one with recorded results. Other files in it are left alone.
    """
    run = Run.open(source)
    results = Results(source)
    if not results.is_reproduction:
        raise InputError(f"{source} is no reproduction ({run.caption}). Record a run on all of ISIC 2017.")
    _require_room(folder)

    # All that can fail comes first, so that a stale or unfinished run leaves the folder as it was.
    tables = {name: results[name] for name in TABLES if name in results and name not in _PRIVATE_TABLES}
    phantoms = phantom_dataset((0, 0, _PHANTOMS)).split("test")
    pictures = []
    for items in SECTIONS.values():
        for key, item in items.items():
            if item.kind == "picture":
                pictures.append(draw_picture(key, run, phantoms, is_recorded=True))

    output = Output(folder, recoverable=_committed(folder))
    for name in TABLES:
        path = folder / "results" / f"{name}.csv"
        if name in tables:
            output.write(path, as_csv(tables[name]))
        else:
            output.remove(path)
    output.write(folder / "run.json", json.dumps(_without_paths(run.record), indent=1, ensure_ascii=False) + "\n")
    for picture in pictures:
        output.keep(picture, folder)
    rebuild(folder)
