import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from skinrepro.compact.settings import CompactSettings
from skinrepro.data.cache import stack
from skinrepro.data.layouts import open_dataset
from skinrepro.learning import training, weights
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.settings import Schedule
from skinrepro.runs import Run
from skinrepro.support.errors import InputError
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings

SCHEDULE = Schedule(epochs=2, batch_size=2, anneal=True)
SKINNET = SkinNetSettings(size=(32, 24), width=4, dilations=(1, 2), schedule=SCHEDULE)
DETECTOR = DetectorSettings(size=(64, 48), backbone="resnet10t", training_regions=2, schedule=SCHEDULE)
COMPACT = CompactSettings(size=(64, 48), backbone="", widths=(8, 8, 8), depths=(1, 1, 1), schedule=SCHEDULE)


@pytest.fixture
def data(small_dataset):
    return tuple(stack(open_dataset(small_dataset).split(name), (64, 48)) for name in ("train", "validation"))


@pytest.mark.parametrize("settings", [SKINNET, DETECTOR, COMPACT], ids=["skinnet", "detector", "compact"])
def test_an_interrupted_run_ends_with_the_same_weights(settings, data, tmp_path, monkeypatch):
    whole, resumed, step, steps = tmp_path / "a.safetensors", tmp_path / "b.safetensors", training.Trainer.step, []
    training.train(settings, data, whole, {})

    def fragile(self, *arguments):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return step(self, *arguments)

    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(training.Trainer, "step", fragile)
    with pytest.raises(KeyboardInterrupt):
        training.train(settings, data, resumed, {})
    assert not resumed.exists()
    training.train(settings, data, resumed, {})
    assert len(steps) == 7  # six steps, one of them twice
    first, second = load_file(whole), load_file(resumed)
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert weights.load(resumed, type(settings)).settings == settings


def test_only_the_same_training_is_reused(data, tmp_path):
    path, times = tmp_path / "a.safetensors", []
    for settings, images in (
        (SKINNET, data),
        (SKINNET, data),
        (SKINNET, data[::-1]),
        (replace(SKINNET, margin=1), data[::-1]),
    ):
        training.train(settings, images, path, {})
        times.append(path.stat().st_mtime_ns)
    assert times[0] == times[1] < times[2] < times[3]


def test_training_stops_on_nan(data, tmp_path):
    with pytest.raises(InputError, match="learning rate"):
        training.train(replace(SKINNET, schedule=Schedule(2, 1e38, 2)), data, tmp_path / "a.safetensors", {})
    assert not (tmp_path / "a.safetensors").exists()


def test_an_unreachable_hub_is_an_error_not_a_random_start(data, tmp_path, monkeypatch):
    import timm

    def offline(name, pretrained=False):
        raise OSError("no route")

    monkeypatch.setattr(timm, "create_model", offline)
    with pytest.raises(InputError, match="does not start from random"):
        training.train(CompactSettings(schedule=SCHEDULE), data, tmp_path / "a.safetensors", {})


def test_foreign_and_future_weights_are_refused(tmp_path):
    torch.save({"a": torch.zeros(1)}, tmp_path / "pickle.safetensors")
    weights.write_tensors(tmp_path / "future.safetensors", {}, {"format": 99})
    for name, words in (("pickle", "not a whole weights file"), ("future", "Upgrade")):
        with pytest.raises(InputError, match=words):
            weights.load(tmp_path / f"{name}.safetensors", SkinNetSettings)


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_torchrun_with_two_processes(small_dataset, tmp_path, monkeypatch):
    run = Run.start(tmp_path / "run", data=str(small_dataset), folds=2)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("SKINREPRO_DEVICE", "cpu")
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        "--master-port=29617",
    ]
    done = subprocess.run(
        [*launch, "-m", "skinrepro", "train", "skinnet", "--out", run.folder],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    for fold in (0, 1):
        record = read_weights_record(run.trained("skinnet", fold))
        assert record["machine"]["processes"] == "2" and record["history"][-1]["dice"] < record["history"][0]["dice"]
