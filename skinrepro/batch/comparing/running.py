"""Compare many pairs into one folder, saving as the work goes on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from skinrepro.batch.comparing.jobs import Job, Options, plan
from skinrepro.batch.comparing.page import ChangesPage
from skinrepro.batch.comparing.table import ChangesTable, Entry, Row
from skinrepro.batch.tables import saving_as_it_goes
from skinrepro.data.pairs import Pair
from skinrepro.support.files import at_home
from skinrepro.support.parallel import each_finished


def _rows_in_order(jobs: list[Job]) -> Iterator[Row]:
    """Each job's row, as soon as it and all before it are finished."""
    finished: dict[int, Row] = {}
    due = 0
    for number, row in each_finished(lambda number: jobs[number].run(), range(len(jobs)), "comparing"):
        finished[number] = row
        while due in finished:
            yield finished.pop(due)
            due += 1


def compare_pairs(
    pairs: Sequence[Pair], out: str | Path, options: Options | None = None, left_out: dict[str, list[str]] | None = None
) -> list[Entry]:
    """Compare each pair, merge its row into changes.csv, and write changes.html from the whole table.

    A pair that an earlier call compared from the same inputs is not compared again. A pair that cannot be read costs
    only its own row.

    Args:
        pairs: What to compare.
        out: The folder to write into. What other calls left there stays.
        options: What holds for every pair.
        left_out: For a folder's name, a sentence on each of its photographs that is in no pair. The page lists them.

    Returns:
        This call's rows, one for each pair in order.

    Raises:
        UsageError: `out` holds a changes.csv or changes.html that is not the kit's. Nothing has been done.
    """
    folder = at_home(out)
    table = ChangesTable(folder / "changes.csv")
    page = ChangesPage(folder / "changes.html")
    has_results = bool(table.rows())
    page.refuse_if_foreign()
    jobs = plan(pairs, folder, options or Options())
    if has_results and not any(job.pair_id for job in jobs):  # a mistyped call leaves no trace
        return [Entry.of(job.run()) for job in jobs]

    def save(rows: list[Row]) -> None:
        with table.ledger.locked():
            table.add(rows, pairs)
            page.write(table.entries(), left_out or {})

    entries = []
    with saving_as_it_goes(save) as keep:
        for row in _rows_in_order(jobs):
            keep(row)
            entries.append(Entry.of(row))
    return entries
