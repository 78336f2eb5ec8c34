"""Read the result files of a run, or of the recorded run in `figures/`."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.runs.record import caption, read_run_record
from skinrepro.support.errors import InputError
from skinrepro.support.files import bundled
from skinrepro.support.sheets import read_csv

_MADE_BY = {
    "01_data": ("data",),
    "02_detector": ("detections", "depth", "training"),
    "04_two_stage": ("segmentation", "box_study"),
    "05_lf_slic": ("baselines", "alpha", "ablation"),
    "06_registration": ("matching",),
    "07_lesion_change": ("growth", "repeats", "strangers", "follow_ups"),
    "08_shipped_model": ("held_out", "sizes", "plain_skin", "fine_tuning"),
}
TABLES = {table: notebook for notebook, tables in _MADE_BY.items() for table in tables}


class Results:
    """`results["segmentation"]` is that table, joined from its parts if several notebooks write it."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    @classmethod
    def recorded(cls) -> "Results":
        return cls(bundled("figures"))

    @cached_property
    def record(self) -> dict[str, Any]:
        return read_run_record(self.folder)

    @property
    def caption(self) -> str:
        return caption(self.record)

    @property
    def is_reproduction(self) -> bool:
        """Whether this run used all of ISIC 2017's test set, with a real schedule."""
        whole = self.record["dataset"] == "isic2017" and self["data"]["test"].iloc[0] == 600
        return bool(whole) and self.record["profile"] != "demo"

    def _files(self, table: str) -> list[Path]:
        results = self.folder / "results"
        return sorted(results.glob(f"parts/{table}/[!.]*.csv")) or list(results.glob(f"{table}.csv"))

    def __contains__(self, table: str) -> bool:
        return bool(self._files(table))

    def __getitem__(self, table: str) -> pd.DataFrame:
        if table not in self:
            raise InputError(f"{self.folder} has no results/{table}.csv. Run {TABLES[table]}.ipynb first.")
        return pd.concat(map(read_csv, self._files(table)), ignore_index=True)

    def scores(self, dataset: str | None = None) -> pd.DataFrame:
        """Every method's rows on one dataset (by default the run's own), with the folds averaged for each image."""
        rows = pd.concat([self["segmentation"], *([self["baselines"]] if "baselines" in self else [])])
        rows = rows[rows["dataset"] == (dataset or self.record["dataset"])]
        rows["diagnosis"] = rows["diagnosis"].astype(object).fillna("unknown")
        keys = ["method", "image_id", "diagnosis", "touches_frame"]
        return rows.groupby(keys, sort=False, as_index=False).mean(numeric_only=True)
