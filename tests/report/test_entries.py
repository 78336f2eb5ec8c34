from dataclasses import replace

import pandas as pd
import pytest

from skinrepro.data.catalogue import TEST_SETS
from skinrepro.methods import METHODS
from skinrepro.report.build import show
from skinrepro.report.entries import entry_of
from skinrepro.runs.results import Results

PHANTOMS = {"dataset": "phantoms", "synthetic": True, "profile": "demo"}


def entry(folder, key):
    return entry_of(key, Results(folder.path))


@pytest.fixture
def scored(folder_with):
    folder = folder_with("segmentation")
    folder["segmentation"] = folder["segmentation"].groupby("method").head(4)
    return folder


@pytest.mark.parametrize(
    ("like", "key", "name"),
    [
        ("skinnet", "vesal-table-2", "novel"),
        ("lf-slic", "navarro-table-1", "novel, as Proposed-1"),
        ("otsu", "navarro-table-1", "novel"),
        ("default", "all-methods", "novel"),
    ],
)
def test_a_newly_registered_method_appears_in_the_tables(scored, monkeypatch, like, key, name):
    monkeypatch.setitem(METHODS, "novel", replace(METHODS[like], name="novel"))
    scored.add("segmentation", scored["segmentation"].query("method == 'skinnet'").assign(method="novel", JI=0.123))
    assert entry(scored, key).table.set_index("method").loc[name, "JI"].startswith("0.123")
    assert set(entry(scored, "by-lesion").table["novel"]) == {"0.123"}


def test_a_newly_listed_test_set_appears_in_the_tables(scored, monkeypatch):
    monkeypatch.setitem(TEST_SETS, "novel", replace(TEST_SETS["ph2"], name="novel", title="Novel"))
    scored.add("segmentation", scored["segmentation"].assign(dataset="novel", JI=0.123))
    assert entry(scored, "vesal-table-1").table.iloc[-1].tolist() == ["Novel (this run)", "–", "–", "4"]
    assert set(entry(scored, "all-methods").table["JI on Novel"]) == {"0.123"}
    table_2 = entry(scored, "vesal-table-2")
    assert table_2.table.iloc[-1][["JI on Novel", "JI on PH2"]].tolist() == ["0.123", "needs PH2"]
    assert table_2.source.caption.endswith("also Novel")


@pytest.mark.parametrize(
    ("key", "table"),
    [("repeats", "repeats"), ("growth", "growth"), ("plain-skin", "plain_skin"), ("other-sizes", "sizes")],
)
def test_what_is_given_to_a_phantom_run_is_labelled_by_its_own_rows(folder_with, key, table):
    folder = folder_with(table, **PHANTOMS)
    folder[table] = folder[table].assign(synthetic=False)
    assert "synthetic" not in show(folder.run, key).text.lower()
    folder[table] = folder[table].assign(synthetic=True)
    made = entry(folder, key)
    assert made.heading.endswith("(synthetic)")
    assert "SYNTHETIC" in made.source.caption and "Real" not in made.source.caption


def test_a_table_of_both_kinds_is_partly_synthetic(folder_with):
    folder = folder_with("matching", "alpha", **PHANTOMS)
    rows = folder["matching"]
    folder["matching"] = rows.assign(synthetic=rows["images"].str.startswith("test"))
    assert entry(folder, "matching").heading.endswith("(partly synthetic)")
    assert entry(folder, "navarro-alpha").heading.endswith("(synthetic)")


def test_a_folder_of_phantoms_is_synthetic_even_in_a_real_run(folder_with):
    folder = folder_with("sizes")
    folder["sizes"] = folder["sizes"].assign(image_id="synthetic_00001", synthetic=False)
    assert entry(folder, "other-sizes").heading.endswith("(synthetic)")


def test_pictures_beside_recorded_results_are_synthetic():
    headings = [entry_of(key, Results.recorded()).heading for key in ("vesal-fig-2", "vesal-fig-1", "schedules")]
    assert ["synthetic" in heading for heading in headings] == [True, False, False]


def test_a_table_names_no_absolute_folder(folder_with):
    folder = folder_with("sizes")
    rows = folder["sizes"]
    folder["sizes"] = pd.concat([rows.assign(copy="/home/ann/smith"), rows.assign(copy=r"C:\Users\ann\jones")])
    assert set(entry(folder, "other-sizes").table["copy"]) == {"smith", "jones"}
