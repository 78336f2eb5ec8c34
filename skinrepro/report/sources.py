"""Say what an item was measured on. Some use images or pairs that were given to the run beside its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from skinrepro.change.visit import WORKING_SIDE
from skinrepro.data.catalogue import title_of
from skinrepro.experiments import readings
from skinrepro.imaging.decoding import LONG_SIDE
from skinrepro.runs.record import uses_shipped_weights
from skinrepro.runs.results import Results

# For tables with an `images` column: what was done to those images, and the long side at which it was done.
_STUDIES = {
    "sp_sift_sweep": ("New viewpoints of", readings.SWEEP_SIDE),
    "growth": ("Simulated growth on", WORKING_SIDE),
    "plain_skin": ("Corners of", LONG_SIDE),
}
_OWN_IMAGES = "validation"  # what that column says if the run's own images were used
_PHANTOM_ID = "synthetic_"  # how `write_phantoms` begins a file's name


@dataclass(frozen=True)
class Source:
    """The data behind a table or figure.

    Attributes:
        caption: A phrase that names them.
        label: What a heading must add about them.
    """

    caption: str
    label: Literal["", "synthetic", "partly synthetic"] = ""


NO_DATA = Source("")
RECORDED_PICTURES = Source("SYNTHETIC phantoms, with the recorded run's methods", "synthetic")


def own_images(results: Results) -> Source:
    """The run's own dataset."""
    return Source(results.caption, "synthetic" if results.record["synthetic"] else "")


def training_images(results: Results) -> Source:
    """What the run's networks were trained on. For the shipped weights, that is not the run's dataset."""
    return own_images(Results.recorded() if uses_shipped_weights(results.record) else results)


def is_phantom(image_id: str) -> bool:
    """Whether an image is one of the kit's phantoms, in a run of its own or in a user's folder."""
    return image_id.startswith(_PHANTOM_ID)


def _are_synthetic(rows: pd.DataFrame) -> pd.Series:
    """A row says so itself, or is of a phantom that came in a folder, like a real image."""
    columns = rows.reindex(columns=["synthetic", "image_id"])
    return columns["synthetic"].eq(True) | columns["image_id"].map(str).map(is_phantom)


def _source(caption: str, rows: pd.DataFrame) -> Source:
    """The caption, marked as synthetic if the rows are."""
    synthetic = _are_synthetic(rows)
    if not synthetic.any():
        return Source(caption)
    if synthetic.all():
        return Source(caption if "SYNTHETIC" in caption else f"{caption}; SYNTHETIC", "synthetic")
    return Source(caption if "SYNTHETIC" in caption else f"{caption}; partly SYNTHETIC", "partly synthetic")


def source_of(results: Results, table: str) -> Source:
    """What one table of results was measured on, judging by its columns."""
    rows = results[table]
    if "before" in rows:
        pairs = _source(f"Pairs given to the run, at up to {WORKING_SIDE} px", rows)
        return pairs if pairs.label else Source(f"Real pairs given to the run, at up to {WORKING_SIDE} px")
    if "picture" in rows:
        return Source("Sample pictures that come with scikit-image, scikit-learn and matplotlib")
    if "copy" in rows:
        return _source("The copies named, each at its own size", rows)
    if "images" not in rows:
        return own_images(results)

    study, long_side = _STUDIES.get(table, ("Measured on", WORKING_SIDE))
    folders = [folder for folder in rows["images"].astype(str).unique() if folder != _OWN_IMAGES]
    if not folders:
        return _source(f"{study} {results.caption}", rows)
    names = re.sub(r"[^\w ,.-]|_", " ", ", ".join(folders))  # the caption also goes into Markdown and LaTeX
    return _source(f"{study} {names}, at up to {long_side} px", rows)


def further_test_sets(results: Results, table: str = "segmentation") -> list[str]:
    """The names of the datasets, other than the run's own, that have rows in a table."""
    if table not in results:
        return []
    return [name for name in results[table]["dataset"].unique() if name != results.record["dataset"]]


def all_given_sets(results: Results) -> Source:
    """For an item that counts the images of every dataset that the run was given, whether scored yet or not."""
    own = own_images(results)
    titles = [title_of(name) for name in results.record.get("test_sets", {})]
    if not titles:
        return own
    return Source(f"{own.caption}; also {' and '.join(titles)}", "partly synthetic" if own.label else "")


def with_test_sets(table: str) -> Callable[[Results], Source]:
    """For an item that shows the further test sets in `table` beside the run's own images."""

    def describe(results: Results) -> Source:
        titles = [title_of(name) for name in further_test_sets(results, table)]
        if not titles:
            return own_images(results)
        return _source(f"{results.caption}; also {' and '.join(titles)}", results[table])

    return describe


def with_sharper_copy(table: str, column: str) -> Callable[[Results], Source]:
    """For an item that may show a sharper copy beside the run's own images. `column` tells their rows apart."""

    def describe(results: Results) -> Source:
        rows = results[table]
        if rows[column].nunique() == 1:
            return _source(results.caption, rows)
        return _source(f"{results.caption}; also the sharper images given to the run", rows)

    return describe
