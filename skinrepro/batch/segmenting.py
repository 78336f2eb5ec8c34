"""`skinrepro segment`: masks, overlays and measurements for files and folders."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skinrepro.batch.analysis import analysed
from skinrepro.batch.outputs import COLUMNS, DIGEST_PREFIX, Job, Outputs
from skinrepro.batch.receipts import Receipt
from skinrepro.batch.tables import saving_as_it_goes
from skinrepro.data.photographs import photographs
from skinrepro.imaging.exposure import TOO_BRIGHT, TOO_DARK
from skinrepro.imaging.measurements import checked_scale
from skinrepro.imaging.outline import Segmenter
from skinrepro.imaging.own_function import MethodFailed
from skinrepro.methods import MethodChoice, Origin, origin_of, segmenter
from skinrepro.support.errors import InputError, is_out_of_memory
from skinrepro.support.files import at_home, file_digest, fingerprint, shown_path
from skinrepro.support.parallel import each, each_finished
from skinrepro.support.provenance import code_digest
from skinrepro.support.sheets import as_cell

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


def _digest(source: Path) -> str:
    try:
        return file_digest(source)
    except OSError:
        return ""  # the cause is reported when the picture is read


@dataclass(frozen=True)
class _Work:
    """What is the same for every photograph of one call."""

    find: Segmenter
    origin: Origin
    mm_per_pixel: float | None
    recipe: str
    outputs: Outputs

    def _segment(self, job: Job) -> Row:
        earlier = self.outputs.finished(job, self.recipe)
        if earlier:
            path, receipt = earlier
            return {"mask": path.name, **receipt.row}

        analysis = analysed(self.find, job.source, self.mm_per_pixel)
        if analysis.status in (TOO_DARK, TOO_BRIGHT):
            return {"status": analysis.status, "note": f"{shown_path(job.source)} is {analysis.status}."}

        row = analysis.row()
        seen = self.origin.has_seen(job.source.stem)
        receipt = Receipt(job.digest, recipe=self.recipe, seen_in_training=seen, row=row)
        path = self.outputs.store(job, analysis.mask, analysis.overlay, receipt)
        return {"mask": path.name, **row}

    def row_of(self, job: Job) -> Row:
        """A photograph's row. What goes wrong with this one picture is put into the row, and costs no other."""
        name = shown_path(job.source)
        try:
            result = self._segment(job)
        except MethodFailed as error:
            result = {"status": "failed", "note": f"{name}: {error}"}
        except InputError as error:
            result = {"status": "unreadable", "note": str(error).replace(str(job.source), name)}
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            result = {"status": "unreadable", "note": f"{name}: there was not enough memory for it. Shrink it."}
        labels = {"weights": self.origin.weights, "trained_on": self.origin.trained_on}
        labels["image_digest"] = f"{DIGEST_PREFIX}{job.digest}" if job.digest else ""
        return {"image": name, "method": self.origin.method, "mask": "", **result, **labels}

    def save(self, rows: list[Row]) -> None:
        """Merge rows into measurements.csv. A photograph's result takes the place of its earlier failure."""
        failures = [("", as_cell(row["image"])) for row in rows]
        self.outputs.table.merge(rows, drop=failures)


def segmented_rows(
    paths: Iterable[str | Path] | str | Path,
    out: str | Path,
    method: MethodChoice,
    weights: str | Path | None,
    mm_per_pixel: float | None,
) -> list[Row]:
    """`segment_files` with plain rows for a result, so that the command need not wait for pandas to load."""
    checked_scale(mm_per_pixel)
    sources = photographs([paths] if isinstance(paths, str | Path) else paths)
    outputs = Outputs(at_home(out))
    find = segmenter(method, weights)
    origin = origin_of(method, weights)
    recipe = fingerprint(origin.digest, code_digest(__name__), mm_per_pixel)
    work = _Work(find, origin, mm_per_pixel, recipe, outputs)

    jobs = outputs.plan(sources, each(_digest, sources, "reading"))
    rows = []
    with saving_as_it_goes(work.save) as add:
        for _, row in each_finished(work.row_of, jobs, "segmenting"):
            rows.append(row)
            add(row)
    return rows


def segment_files(
    paths: Iterable[str | Path] | str | Path,
    out: str | Path,
    method: MethodChoice = "default",
    weights: str | Path | None = None,
    mm_per_pixel: float | None = None,
) -> pd.DataFrame:
    """Write each photograph's mask and overlay into `out`, and its row into measurements.csv.

    A photograph that cannot be segmented gets a row with no mask, and the rest go on. Rows are saved as they are
    finished, and a photograph that is already done in the same way is not segmented again. Nothing is replaced that
    the kit did not write, or that somebody has edited.

    Args:
        paths: Picture files, or folders of photographs.
        out: The folder for the results.
        method: As for `skinrepro.segment`.
        weights: A run folder or a weights file. None means the shipped weights.
        mm_per_pixel: The photographs' scale, for sizes in millimetres.

    Returns:
        This call's rows, in the photographs' order.
    """
    import pandas as pd

    rows = segmented_rows(paths, out, method, weights, mm_per_pixel)
    table = pd.DataFrame(rows)
    return table[[name for name in COLUMNS if name in table]]
