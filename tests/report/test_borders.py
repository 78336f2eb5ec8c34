import numpy as np
import pytest

from skinrepro.data.layouts import open_dataset
from skinrepro.experiments.scoring import scored
from skinrepro.imaging.boundaries import NAMES
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.outline import Outline
from skinrepro.report.entries import entry_of
from skinrepro.runs.results import Results


def test_an_experiments_row_has_the_border_scores(small_dataset):
    sample = open_dataset(small_dataset).samples[0]
    moved = np.roll(read_mask(sample.mask), 8, axis=1)
    row = scored(sample, Outline(moved.astype(np.float32)))
    assert row["HD95"] == pytest.approx(100 * 8 / 160, rel=0.1)
    assert 0 < row["ASD"] < row["HD95"] and 0 < row["BF"] < 0.5


def test_rows_without_border_scores_stand_beside_those_with_them(folder_with):
    folder = folder_with("segmentation")
    older = folder["segmentation"].groupby("method").head(3).drop(columns=list(NAMES), errors="ignore")
    folder["segmentation"] = older
    table = entry_of("borders", Results(folder.path)).table.set_index("method")
    assert set(table.index) == set(older["method"]) and set(table.to_numpy().ravel()) == {"–"}

    folder.add("segmentation", older.query("method == 'skinnet'").assign(method="new", HD95=[1, 2, 99], ASD=1, BF=0.5))
    table = entry_of("borders", Results(folder.path)).table
    first = table.iloc[0]
    assert (first["method"], first["median HD95"], first["HD95"][:6]) == ("new", "2.000", "34.000")
    assert set(table["BF"][1:]) == {"–"}
