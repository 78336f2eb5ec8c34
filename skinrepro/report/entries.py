"""Make the catalogue's items from a run's results, ready to be shown or written."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from skinrepro.data.datasets import Sample
from skinrepro.report import sources
from skinrepro.report.catalogue import ITEMS, SECTIONS
from skinrepro.report.sources import Source
from skinrepro.report.style import STYLE, captioned, rendered
from skinrepro.runs import Run
from skinrepro.runs.results import Results


@dataclass(frozen=True)
class Entry:
    """An item as it came out for one run. If the run lacks what it takes, there is only a note.

    Attributes:
        key: Its key in the catalogue, and the stem of its files.
        note: How to read it, or what to run to get it.
        source: What it was measured on.
        table: A table's cells.
        figure: A chart.
        image: A chart as PNG, or a picture as JPEG.
    """

    key: str
    note: str
    source: Source = sources.NO_DATA
    table: pd.DataFrame | None = None
    figure: Figure | None = None
    image: bytes = b""

    @property
    def heading(self) -> str:
        title = ITEMS[self.key].title
        return f"{title} ({self.source.label})" if self.source.label else title

    @property
    def image_format(self) -> str:
        return "png" if ITEMS[self.key].kind == "chart" else "jpeg"

    @property
    def image_file(self) -> str:
        """Where the image is kept, below a folder of figures."""
        return f"charts/{self.key}.png" if ITEMS[self.key].kind == "chart" else f"pictures/{self.key}.jpg"


def _without_folders(cell: Any) -> Any:
    """Only the name of a file that is given by an absolute path, whose folders may name a user or a patient."""
    if not isinstance(cell, str):
        return cell
    is_absolute = PurePosixPath(cell).is_absolute() or PureWindowsPath(cell).is_absolute()
    return PureWindowsPath(cell).name if is_absolute else cell


def _source(key: str, results: Results) -> Source:
    item = ITEMS[key]
    if item.measured_on:
        return item.measured_on(results)
    return sources.source_of(results, item.needs) if item.needs else sources.own_images(results)


def _computed(key: str, results: Results) -> Entry:
    """A table or a chart."""
    item = ITEMS[key]
    why_missing = item.why_missing(results)
    if why_missing:
        return Entry(key, why_missing)

    source = _source(key, results)
    other_data = f"{source.caption}." if source.caption != results.caption else ""
    sentences = [item.note, other_data, item.what_is_left_out(results)]
    note = " ".join(sentence for sentence in sentences if sentence)
    if item.kind == "table":
        return Entry(key, note, source, table=item.make(results).map(_without_folders))
    with matplotlib.rc_context(STYLE):
        figure = captioned(item.make(results), source.caption)
    return Entry(key, note, source, figure=figure, image=rendered(figure, "png"))


def _picture_source(key: str, results: Results, is_recorded: bool) -> Source:
    if is_recorded and not ITEMS[key].measured_on:
        return sources.RECORDED_PICTURES
    return _source(key, results)


def _stored_picture(key: str, results: Results) -> Entry:
    """A picture that was drawn before. A run keeps it below `figures/`, and recorded results at their top."""
    item = ITEMS[key]
    entry = Entry(key, item.note)
    for folder, is_recorded in ((results.folder / "figures", False), (results.folder, True)):
        path = folder / entry.image_file
        if path.exists():
            return replace(entry, source=_picture_source(key, results, is_recorded), image=path.read_bytes())
    return Entry(key, f"Not drawn yet. Run {item.drawn_by}.ipynb.")


def draw_picture(key: str, run: Run, samples: Sequence[Sample], is_recorded: bool = False) -> Entry:
    """Draw a picture of the catalogue.

    Args:
        key: Its key.
        run: The run whose networks are used.
        samples: The images to choose from.
        is_recorded: Whether it is for recorded results, where phantoms stand in for the run's images.
    """
    item = ITEMS[key]
    source = _picture_source(key, Results(run.folder), is_recorded)
    with matplotlib.rc_context(STYLE):
        figure = captioned(item.make(samples, run), source.caption)
    return Entry(key, item.note, source, image=rendered(figure, "jpeg"))


def entry_of(key: str, results: Results) -> Entry:
    """Compute a table or a chart, or read a picture that was drawn before."""
    return _stored_picture(key, results) if ITEMS[key].kind == "picture" else _computed(key, results)


def all_entries(results: Results) -> dict[str, list[Entry]]:
    """Every item of the report, by section."""
    return {section: [entry_of(key, results) for key in items] for section, items in SECTIONS.items()}
