import re
from dataclasses import replace

import pytest

from skinrepro.experiments import checking
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.runs import Run
from skinrepro.runs.profiles import PROFILES


@pytest.fixture
def run(small_dataset, tmp_path):
    return Run.start(tmp_path / "run", data=str(small_dataset))


def test_a_training_is_finished_in_slots(cli, run):
    command = ("train", "skinnet", "--out", run.folder, "--epochs", 2, "--minutes", 1e-9)
    status, said = cli(*command)
    assert status == 0 and "1 of its 2 steps" in said and "again" in said
    assert not weights_file(run.folder, "skinnet").exists()

    status, said = cli(*command)
    assert status == 0 and "skinnet-fold0.safetensors" in said
    assert len(read_weights_record(run.trained("skinnet"))["history"]) == 2


def test_check_measures_a_network_and_writes_nothing(cli, run):
    before = sorted(run.folder.rglob("*"))
    status, said = cli("train", "--check", "skinnet", "--out", run.folder)
    assert status == 0 and "Estimated time" in said
    assert re.search(r"skinnet +[\d.]+ s +([\d.]+ GB|unknown) +1 +[\d.]+ min", said)
    assert sorted(run.folder.rglob("*")) == before


def test_check_adds_up_the_paper_profile(cli, monkeypatch):
    monkeypatch.setattr(checking, "_in_a_new_process", lambda settings, size: checking.Trial(3.6, 0, 2))
    status, said = cli("train", "--check")
    assert status == 0 and all(name in said for name in PROFILES["paper"].networks)
    status, said = cli("train", "--check", "skinnet", "skinnet-crops", "--epochs", 10)
    assert "in all: 20.0 h" in said  # 2 networks × 5 folds × 10 epochs × 200 steps × 3.6 s


def test_check_names_a_network_that_does_not_fit(cli, monkeypatch):
    demo = PROFILES["demo"]
    huge = replace(demo.networks["skinnet"], size=(2**24, 2**24))  # more bytes than a process can address
    monkeypatch.setitem(PROFILES, "demo", replace(demo, networks={"skinnet": huge}))
    status, said = cli("train", "--check", "--profile", "demo")
    assert status == 1 and "skinnet cannot be trained here" in said and "Estimated" not in said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["skinnet"], "Name the networks and their run"),
        (["--out", "run"], "Name the networks and their run"),
        (["skinnet", "--out", "run", "--minutes", "0"], "above 0"),
        (["skinnet", "--out", "run", "--minutes", "nan"], "above 0"),
        (["--check", "--out", "run", "--profile", "cpu"], "--profile has no effect"),
        (["--check", "--set", "epochs=1"], "--set has no effect"),
        (["skinnet", "--out", "run"], "holds no run yet"),
        (["skinnet", "detector", "--out", "run", "--name", "both"], "of one network"),
        (["skinnet", "--out", "run", "--set", "epochs"], "expected NAME=VALUE"),
        (["--check", "unet"], "no network 'unet'"),
        (["--check", "--epochs", "-1"], "epochs is -1"),
    ],
)
def test_wrong_calls(cli, arguments, words):
    status, said = cli("train", *arguments)
    assert status == 2 and words in said
