"""Write the tables, the figures and the report; and copy a run into `figures/`."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd

from skinrepro.data.datasets import Sample
from skinrepro.data.synthetic import phantom_dataset
from skinrepro.report.catalogue import ITEMS, SECTIONS
from skinrepro.report.style import STYLE, Shown, captioned, markdown, rendered
from skinrepro.runs import Run
from skinrepro.runs.results import TABLES, Results
from skinrepro.support.errors import InputError
from skinrepro.support.files import write_bytes, write_json, write_text
from skinrepro.support.pages import data_uri, write_page
from skinrepro.support.sheets import write_csv

_LATEX = {
    "×": r"$\times$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "α": r"$\alpha$",
    "−": "$-$",
    "–": "--",
    ">": "$>$",
}


def _write_table(stem: Path, table: pd.DataFrame, caption: str) -> None:
    write_csv(stem.with_suffix(".csv"), table.assign(data=caption))
    write_text(stem.with_suffix(".md"), f"{markdown(table)}\n\n{caption}\n")
    styled = table.style.hide().format(escape="latex").format_index(escape="latex", axis=1)
    latex = styled.to_latex(hrules=True, column_format="l" * table.shape[1], caption=caption)
    write_text(stem.with_suffix(".tex"), latex.translate(str.maketrans(_LATEX)))


def _picture(key: str, run: Run, samples: Sequence[Sample], caption: str, folder: Path) -> bytes:
    with matplotlib.rc_context(STYLE):
        figure = ITEMS[key].make(samples, run)
        return write_bytes(
            folder / "pictures" / f"{key}.jpg",
            rendered(captioned(figure, caption * (key != "vesal-fig-1")), "jpeg"),
        )


def _data_of(key: str, results: Results) -> str:
    """What an item was measured on. Some do not use the run's own images."""
    table = ITEMS[key].needs
    if table in ("growth", "plain_skin"):
        images = re.sub(r"[^\w .-]|_", " ", str(results[table]["images"].iloc[0]))  # also goes into LaTeX
        what, side = ("Simulated growth on", 640) if table == "growth" else ("Corners of", 768)
        return f"{what} {results.caption if images == 'validation' else f'{images}, at up to {side} px'}"
    if table in ("repeats", "follow_ups"):
        return "Real pairs given to the run, at up to 640 px"
    return "The copies named, each at its own size" if table == "sizes" else results.caption


def _entry(key: str, results: Results, folder: Path | None) -> dict[str, Any]:
    """One item, ready for a page. Its files are written below `folder`, if there is one."""
    item, entry = ITEMS[key], {"key": key, "title": ITEMS[key].title, "note": ITEMS[key].note}
    if item.needs and item.needs not in results:
        return entry | {"note": item.otherwise}
    if item.kind == "picture":
        places = [place / "pictures" / f"{key}.jpg" for place in (results.folder / "figures", results.folder)]
        path = next(filter(Path.exists, places), None)
        return entry | (
            {"image": path.read_bytes(), "file": f"pictures/{key}.jpg"} if path else {"note": "Not drawn yet."}
        )
    if (data := _data_of(key, results)) != results.caption:
        entry["note"] += f" {data}."
    if item.kind == "table":
        table = item.make(results)
        if folder:
            _write_table(folder / "tables" / key, table, data)
        return entry | {"table": table}
    with matplotlib.rc_context(STYLE):
        figure = captioned(item.make(results), data)
        image = rendered(figure, "png")
        if folder:
            write_bytes(folder / "charts" / f"{key}.png", image)
            write_bytes(folder / "charts" / f"{key}.pdf", rendered(figure, "pdf"))
    return entry | {"image": image, "file": f"charts/{key}.png"}


def show(source: Run | Results, key: str) -> Shown:
    """A table or figure of the catalogue, for a notebook. A run also keeps it, in its `figures/`."""
    item, folder = ITEMS[key], source.folder / "figures" if isinstance(source, Run) else None
    if item.kind == "picture" and isinstance(source, Run) and folder:
        return Shown(item.title, picture=_picture(key, source, source.dataset.split("test"), source.caption, folder))
    entry = _entry(key, Results(source.folder), folder)
    table = f"{markdown(entry['table'])}\n\n" if "table" in entry else ""
    return Shown(item.title, f"**{item.title}** ({source.caption})\n\n{table}{entry['note']}", entry.get("image", b""))


def _sections(results: Results, folder: Path | None) -> dict[str, list[dict[str, Any]]]:
    sections = {name: [_entry(key, results, folder) for key in items] for name, items in SECTIONS.items()}
    for entry in (entry for entries in sections.values() for entry in entries if "image" in entry):
        entry["uri"] = data_uri(entry["image"], "png" if entry["file"].endswith("png") else "jpeg")
    return sections


def write_report(run: Run) -> Path:
    """Join the result files, and write every table and chart, and report.html."""
    results = Results(run.folder)
    for table in ("segmentation", "baselines", "training"):
        write_csv(run.folder / "results" / f"{table}.csv", results[table])
    parts = [{"heading": "This run", "results": results, "sections": _sections(results, run.folder / "figures")}]
    if not results.is_reproduction and (recorded := Results.recorded()).folder.joinpath("run.json").exists():
        parts.insert(
            0,
            {
                "heading": "The recorded reproduction",
                "results": recorded,
                "sections": _sections(recorded, None),
            },
        )
    write_page(run.folder / "report.html", Path(__file__).parent / "templates" / "report.html", parts=parts)
    return run.folder / "report.html"


def rebuild(folder: Path) -> None:
    """Make the tables, the charts and README.md of a recorded run again, from its CSV files."""
    results = Results(folder)
    lines = [
        "# Recorded results",
        f"Measured on {results.caption}. `skinrepro figures` writes this page from the per-image files in "
        f"[results/](results); "
        "[run.json](run.json) has the settings and versions. [How to read it](../docs/results.md). "
        "Figures with photographs show synthetic phantoms here; a run draws them from its own images.",
    ]
    for section, entries in _sections(results, folder).items():
        lines.append(f"## {section}")
        for entry in entries:
            shown = (
                markdown(entry["table"])
                if "table" in entry
                else f"![{entry['title']}]({entry['file']})"
                if "file" in entry
                else ""
            )
            lines += filter(None, (f"### {entry['title']}", shown, entry["note"]))
    write_text(folder / "README.md", "\n\n".join(lines) + "\n")


def record(source: Path, folder: Path) -> None:
    """Copy a finished run's results into `folder`, without its paths, its user's pairs or any photograph."""
    run, results = Run.open(source), Results(source)
    if not results.is_reproduction:
        raise InputError(f"{source} is no reproduction ({run.caption}). Record a cpu or paper run on all of ISIC 2017.")
    if (folder / "weights").exists() or (
        folder.exists() and any(folder.iterdir()) and not (folder / "run.json").exists()
    ):
        raise InputError(f"{folder} holds something other than recorded results. Choose another folder.")
    tables = {name: results[name] for name in TABLES if name in results and name not in ("follow_ups", "fine_tuning")}
    shutil.rmtree(folder / "results", ignore_errors=True)
    for name, rows in tables.items():
        write_csv(folder / "results" / f"{name}.csv", rows)
    write_json(folder / "run.json", run.record | {"data": Path(run.record["data"]).name})
    phantoms = phantom_dataset((0, 0, 24)).split("test")
    for key in (key for items in SECTIONS.values() for key, item in items.items() if item.kind == "picture"):
        _picture(key, run, phantoms, "SYNTHETIC phantoms, with the recorded run's methods", folder)
    rebuild(folder)
