from pathlib import Path

import pytest

from skinrepro.experiments.own_methods import score_function, score_own_methods
from skinrepro.report.entries import entry_of
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError, UsageError


@pytest.fixture
def run(small_dataset, ph2_folder, tmp_path):
    return Run.start(tmp_path / "run", data=str(small_dataset), test_sets={"ph2": ph2_folder})


def dark(image):
    return image[..., 2] < 0.75 * image[..., 2].mean()


def test_a_function_is_scored_on_every_test_set_and_stands_in_the_tables(run):
    score_function(run, lambda image: ~dark(image), "dark")
    rows = score_function(run, dark)
    score_function(run, lambda image: ~dark(image), "light/$x$")
    assert rows["dataset"].value_counts().to_dict() == {"ph2": 3, "own": 2}
    results = Results(run.folder)
    table = entry_of("all-methods", results).table
    assert list(table["method"]) == ["dark", "light/$x$"]
    assert float(table["JI on PH2"][0]) == pytest.approx(rows.query("dataset == 'ph2'")["JI"].mean(), abs=1e-3)
    assert "dark" in entry_of("by-lesion", results).table and entry_of("borders", results).table["method"][0] == "dark"


def test_a_function_may_not_pass_for_another_method(run):
    for name in ("two-stage", "two-stage-true-box"):
        with pytest.raises(UsageError, match="another `name`"):
            score_function(run, dark, name)
    with pytest.raises(UsageError, match="Rename one"):
        score_own_methods(run, [dark, dark])


def test_a_failure_names_the_image_and_stores_nothing(run):
    with pytest.raises(InputError, match=r"On synthetic_\d+, <lambda> failed \(ZeroDivisionError"):
        score_function(run, lambda _: 1 / 0)
    assert "segmentation" not in Results(run.folder)


def test_the_chain_runs_a_function_in_the_users_folder(cli, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("level.txt").write_text("120")
    Path("mine_2.py").write_text("def dark(image):\n    return image[..., 2] < int(open('level.txt').read())\n")
    command = ("reproduce", "--out", run.folder, "--until", "-1", "--method")
    assert cli(*command, "mine_2:light")[0] == cli(*command, "slow")[0] == 2
    status, said = cli(*command, "mine_2:dark")
    assert status == 0, said
    assert set(Results(run.folder).scores()["method"]) == {"mine_2:dark"}
    assert tmp_path.name not in (run.folder / "notebooks" / "20_your_method.ipynb").read_text(encoding="utf-8")
