"""What the notebooks call: show one table or figure, and write the whole report."""

import base64
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skinrepro.report.catalogue import ITEMS
from skinrepro.report.entries import Entry, all_entries, draw_picture, entry_of
from skinrepro.report.files import Output, as_csv, table_csv
from skinrepro.report.items import SCORED_BY
from skinrepro.report.style import Shown, as_text, markdown
from skinrepro.report.summary import findings
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.runs.tables import trained_by
from skinrepro.support.errors import UsageError
from skinrepro.support.ownership import Ledger
from skinrepro.support.pages import data_uri, write_page

_TEMPLATE = Path(__file__).parent / "templates" / "report.html"
_JOINED_TABLES = ("segmentation", "baselines", "training")  # several notebooks write a part of each


@dataclass(frozen=True)
class _Part:
    """One run's share of the report."""

    heading: str
    results: Results
    sections: dict[str, list[Entry]]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {entry.key: entry for entries in self.sections.values() for entry in entries}

    def csv_uri(self, key: str) -> str:
        """A table, or the rows behind a chart, as a link's address, so that the report stays one file. "" if absent."""
        entry = self.entries[key]
        rows = entry.table
        if entry.figure is not None and ITEMS[key].reads:
            rows = self.results[ITEMS[key].reads[0]]
        if rows is None:
            return ""
        content = table_csv(rows, entry.source.caption)
        return f"data:text/csv;base64,{base64.b64encode(content).decode()}"

    @cached_property
    def left_to_run(self) -> list[str]:
        """The notebooks without which this part has gaps, in their order."""
        notebooks = set()
        for key, entry in self.entries.items():
            item = ITEMS[key]
            notebooks.update(item.notebooks_to_run(self.results))
            if item.kind == "picture" and not entry.image:
                notebooks.add(item.drawn_by)
        skinnets = trained_by("skinnet")  # no item reads its rows alone, but the scoring of Vesal's methods needs it
        has_skinnets = any(source.notebook == skinnets for source in self.results.files("training").values())
        if SCORED_BY["vesal"] in notebooks and not has_skinnets:
            notebooks.add(skinnets)
        return [f"{notebook}.ipynb" for notebook in sorted(notebooks)]


def show(source: Run | Results, key: str) -> Shown:
    """A table or figure of the catalogue, as a notebook output.

    Args:
        source: A run, which also keeps the item in its `figures/`; or results, which are only read.
        key: A key of `catalogue.ITEMS`, such as "vesal-table-2".

    Raises:
        InputError: If the results behind the item are stale.
    """
    if key not in ITEMS:
        raise UsageError(f"There is no table or figure {key!r}. Choose one of {', '.join(ITEMS)}.")
    results = Results(source.folder)
    if isinstance(source, Run) and ITEMS[key].kind == "picture":
        entry = draw_picture(key, source, source.dataset.split("test"))
    else:
        entry = entry_of(key, results)
    if isinstance(source, Run):
        Output(source.folder).keep(entry, source.folder / "figures")

    paragraphs = [f"**{entry.heading}**"]
    if entry.source.caption == results.caption and not entry.image:  # other data are named in the note
        paragraphs[0] += f". {results.caption}."
    if entry.table is not None:
        paragraphs.append(markdown(entry.table))
    paragraphs.append(entry.note)
    paragraphs += [f"**Note.** {as_text(notice)}" for notice in results.notices]
    return Shown(ITEMS[key].title, "\n\n".join(paragraphs), entry.image)


def write_report(run: Run) -> Path:
    """Write every table and chart of a run, and report.html. What the run lacks is named, with its notebook.

    Unless the run is a reproduction itself, the report opens with the one that is recorded with the kit.

    Returns:
        The path of report.html.

    Raises:
        InputError: If any results are stale. Nothing is written then.
    """
    results = Results(run.folder)
    own = _Part("This run", results, all_entries(results))
    parts = [own]
    recorded = Results.recorded()
    if not results.is_reproduction and (recorded.folder / "run.json").exists():
        parts.insert(0, _Part("The recorded reproduction", recorded, all_entries(recorded)))

    output = Output(run.folder)
    for table in _JOINED_TABLES:
        if table in results and (run.folder / "results" / "parts" / table).is_dir():
            output.write(run.folder / "results" / f"{table}.csv", as_csv(results[table]))
    for entry in own.entries.values():
        output.keep(entry, run.folder / "figures")

    first = parts[0].results
    summary = findings(first) if first.is_reproduction else []
    with Ledger(run.folder).replacing(run.folder / "report.html") as path:
        write_page(path, _TEMPLATE, parts=parts, summary=summary, items=ITEMS, data_uri=data_uri)
    return path
