import json
import shutil

import pandas as pd
import pytest

from skinrepro.runs import Run
from skinrepro.support.sheets import read_csv, write_csv


class Folder:
    """A run made of some of the recorded results, which a test can rewrite."""

    def __init__(self, recorded, path, tables, record):
        self.path = path
        (path / "results").mkdir(parents=True)
        for table in ("data", *tables):
            shutil.copy(recorded / "results" / f"{table}.csv", path / "results")
        as_recorded = json.loads((recorded / "run.json").read_text(encoding="utf-8"))
        del as_recorded["test_sets"]
        (path / "run.json").write_text(json.dumps(as_recorded | record), encoding="utf-8")

    @property
    def run(self):
        return Run.open(self.path)

    def __getitem__(self, table):
        return read_csv(self.path / "results" / f"{table}.csv")

    def __setitem__(self, table, rows):
        write_csv(self.path / "results" / f"{table}.csv", rows)

    def add(self, table, rows):
        self[table] = pd.concat([self[table], rows])


@pytest.fixture
def folder_with(root, tmp_path):
    return lambda *tables, **record: Folder(root / "figures", tmp_path / "run", tables, record)
