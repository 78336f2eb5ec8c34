"""Read the result files of a run, or of the recorded run in `figures/`."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from skinrepro.runs.origins import Origins
from skinrepro.runs.record import Record, caption, read_run_record
from skinrepro.runs.tables import TABLES, Source, source_of, table_file
from skinrepro.support.errors import InputError
from skinrepro.support.files import bundled
from skinrepro.support.notebook import typed_path
from skinrepro.support.ownership import Ledger, is_set_aside
from skinrepro.support.sheets import read_csv

OFFICIAL_TEST_IMAGES = 600


class StaleResult(InputError):
    """A table was computed from other weights or images than the run now has."""


class Results:
    """`results["segmentation"]` is that table, joined from its parts if several notebooks write it.

    Reading a table raises `StaleResult` if its weights or its images have changed since it was computed.
    """

    def __init__(self, folder: str | Path) -> None:
        self.folder = typed_path(folder)

    @classmethod
    def recorded(cls) -> Results:
        """The run that comes with the kit."""
        return cls(bundled("figures"))

    @cached_property
    def record(self) -> Record:
        """The content of run.json."""
        return read_run_record(self.folder)

    @property
    def caption(self) -> str:
        """One line that says what the results were measured on."""
        return caption(self.record)

    @property
    def is_reproduction(self) -> bool:
        """Whether this run used all of ISIC 2017's test set, with a real schedule."""
        if self.record["dataset"] != "isic2017" or self.record["profile"] == "demo":
            return False
        return bool(self["data"]["test"].iloc[0] == OFFICIAL_TEST_IMAGES)

    def files(self, table: str) -> dict[Path, Source]:
        """The files that hold a table: its parts if it has any, and otherwise the one file."""
        parts = sorted(table_file(self.folder, table, "any").parent.glob("[!.]*.csv"))
        files = {path: source_of(table, path.stem) for path in parts if not is_set_aside(path)}
        whole = table_file(self.folder, table)
        return files or ({whole: source_of(table)} if whole.exists() else {})

    def __contains__(self, table: str) -> bool:
        return bool(self.files(table))

    def __getitem__(self, table: str) -> pd.DataFrame:
        files = self.files(table)
        if not files:
            raise InputError(f"This run has no results/{table}.csv. Run {TABLES[table]}.ipynb first.")
        origins = Origins(self.folder, self.record)
        for path, source in files.items():
            reason = origins.why_stale(path, source)
            if reason:
                raise StaleResult(f"{self._name(path)} {reason}. Run {source.notebook}.ipynb again.")
        return pd.concat([read_csv(path) for path in files], ignore_index=True)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    @cached_property
    def notices(self) -> list[str]:
        """What a reader should know: which tables were edited, and which come from other code than is installed."""
        origins = Origins(self.folder, self.record)
        ledger = Ledger(self.folder)
        notices = []
        outdated = set()
        for table in TABLES:
            for path, source in self.files(table).items():
                if ledger.knows(path) and not ledger.is_untouched(path):
                    notices.append(f"{self._name(path)} was edited after the kit wrote it.")
                if origins.is_of_other_code(path, source):
                    outdated.add(f"{source.notebook}.ipynb")
        if outdated:
            notices.append(
                f"The results of {', '.join(sorted(outdated))} were computed by other code than is installed now. "
                "Run those notebooks again to renew them."
            )
        return notices

    def scores(self, dataset: str | None = None) -> pd.DataFrame:
        """Every method's rows on one dataset (by default the run's own), with the folds averaged for each image."""
        rows = self["segmentation"]
        if "baselines" in self:
            rows = pd.concat([rows, self["baselines"]])
        rows = rows[rows["dataset"] == (dataset or self.record["dataset"])]
        rows = rows.assign(diagnosis=rows["diagnosis"].astype(object).fillna("unknown"))
        keys = ["method", "image_id", "diagnosis", "touches_frame"]
        return rows.groupby(keys, sort=False, as_index=False).mean(numeric_only=True)
