import shutil
import signal
import subprocess
import sys
from dataclasses import asdict, replace

import pytest
import torch
from safetensors.torch import load_file

from skinrepro.compact.settings import CompactSettings
from skinrepro.data.cache import stack
from skinrepro.data.layouts import open_dataset
from skinrepro.learning import training, weights
from skinrepro.learning.loop import Trainer
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.settings import Schedule
from skinrepro.learning.training import TimeIsUp, train
from skinrepro.runs import Run
from skinrepro.support import provenance
from skinrepro.support.errors import InputError
from skinrepro.support.files import fingerprint
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings

SCHEDULE = Schedule(epochs=2, batch_size=2, anneal=True)  # six steps on the six images
SKINNET = SkinNetSettings(size=(32, 24), width=4, dense_layers=1, dilations=(1, 2), schedule=SCHEDULE)
OTHER = replace(SKINNET, loss="jaccard")
DETECTOR = DetectorSettings(size=(64, 48), backbone="test_resnet", training_regions=2, schedule=SCHEDULE)
COMPACT = CompactSettings(size=(64, 48), backbone="", widths=(8, 8, 8), depths=(1, 1, 1), schedule=SCHEDULE)


@pytest.fixture
def data(small_dataset):
    return tuple(stack(open_dataset(small_dataset).split(name), (64, 48)) for name in ("train", "validation"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights" / "net.safetensors"


class Steps:
    """Counts the steps that are taken, and does `during[n]` in the nth."""

    def __init__(self):
        self.count = 0
        self.during = {}


@pytest.fixture
def steps(monkeypatch):
    spy = Steps()
    step = Trainer.step

    def counted(*arguments):
        spy.count += 1
        spy.during.get(spy.count, lambda: None)()
        return step(*arguments)

    monkeypatch.setattr(Trainer, "step", counted)
    return spy


@pytest.fixture
def ctrl_c():
    """A function that presses it. A test runner in the background may have been told to ignore the signal."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, earlier)


def crash():
    raise MemoryError


def files_beside(path):
    return sorted(file.name for file in path.parent.iterdir())


def assert_same_training(first, second):
    tensors = load_file(second)
    assert all(torch.equal(tensor, tensors[name]) for name, tensor in load_file(first).items())
    curves = [[row | {"seconds": 0} for row in read_weights_record(file)["history"]] for file in (first, second)]
    assert len(curves[0]) == 2 and curves[0] == curves[1]


@pytest.mark.parametrize("settings", [SKINNET, DETECTOR, COMPACT], ids=["skinnet", "detector", "compact"])
def test_a_crashed_training_resumes_to_the_same_weights(settings, data, path, tmp_path, steps, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    steps.during[5] = crash
    with pytest.raises(MemoryError):
        train(settings, data, path, {})
    assert files_beside(path) == ["net.checkpoint"]
    train(settings, data, path, {})
    assert steps.count == 7 and files_beside(path) == ["net.safetensors"]

    train(settings, data, tmp_path / "unbroken", {})
    assert_same_training(path, tmp_path / "unbroken")
    assert weights.load(path, type(settings)).settings == settings


def test_a_training_in_short_slots_ends_with_the_same_weights(data, path, tmp_path, steps):
    for taken in range(1, 6):
        with pytest.raises(TimeIsUp, match=f"{taken} of its 6 steps"):
            train(SKINNET, data, path, {}, deadline=0)
    train(SKINNET, data, path, {}, deadline=0)
    assert steps.count == 6

    train(SKINNET, data, tmp_path / "unbroken", {})
    assert_same_training(path, tmp_path / "unbroken")


@pytest.mark.parametrize("step", [4, 6])
def test_ctrl_c_finishes_the_step_and_stores_it(data, path, tmp_path, steps, ctrl_c, step):
    steps.during[step] = ctrl_c
    with pytest.raises(KeyboardInterrupt):
        train(SKINNET, data, path, {})
    assert steps.count == step and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    train(SKINNET, data, path, {})
    assert steps.count == 6

    train(SKINNET, data, tmp_path / "unbroken", {})
    assert_same_training(path, tmp_path / "unbroken")


def test_a_second_ctrl_c_stores_no_half_step(data, path, steps, ctrl_c):
    steps.during[2] = lambda: (ctrl_c(), ctrl_c())
    with pytest.raises(KeyboardInterrupt):
        train(SKINNET, data, path, {})
    assert not path.with_suffix(".checkpoint").exists()


def test_training_leaves_the_callers_random_state(data, path):
    before = torch.get_rng_state()
    train(SKINNET, data, path, {})
    assert torch.equal(torch.get_rng_state(), before)


def test_only_the_same_training_is_reused(data, path, steps):
    counts = []
    for settings, images in ((SKINNET, data), (SKINNET, data), (OTHER, data), (OTHER, (data[0], data[0]))):
        train(settings, images, path, {})
        counts.append(steps.count)
    assert counts == [6, 6, 12, 18]


def test_weights_are_not_reused_after_their_loss_is_edited(data, path, tmp_path, steps, monkeypatch):
    source = shutil.copytree(provenance.PACKAGE, tmp_path / "skinrepro", ignore=shutil.ignore_patterns("weights"))
    monkeypatch.setattr(provenance, "PACKAGE", source)
    train(SKINNET, data, path, {})
    detector_code = DETECTOR.code()

    module = source / "two_stage" / "skinnet.py"
    module.write_bytes(module.read_bytes() + b"# a remark\n")
    train(SKINNET, data, path, {})
    assert steps.count == 6

    module.write_bytes(module.read_bytes() + b"dice_loss = F.mse_loss\n")
    train(SKINNET, data, path, {})
    assert steps.count == 12
    assert DETECTOR.code() == detector_code


def test_a_file_that_records_no_code_is_reused_by_its_key(data, path, steps):
    key = fingerprint(asdict(SKINNET), None, [part.digest() for part in data])
    weights.save(path, SKINNET.build(), {"key": key})
    train(SKINNET, data, path, {})
    assert steps.count == 0


def test_other_weights_are_kept_once_the_new_are_ready_and_can_come_back(data, path, steps):
    train(SKINNET, data, path, {})
    first = path.read_bytes()
    with pytest.raises(TimeIsUp):
        train(OTHER, data, path, {}, deadline=0)
    assert path.read_bytes() == first

    train(OTHER, data, path, {})
    assert path.with_name("net.kept-1.safetensors").read_bytes() == first

    train(SKINNET, data, path, {})
    assert steps.count == 12 and path.read_bytes() == first
    assert weights.settings_in(path.with_name("net.kept-2.safetensors"), SkinNetSettings) == OTHER


def test_another_training_costs_a_checkpoint_nothing(data, path, steps):
    for settings in (SKINNET, OTHER):
        with pytest.raises(TimeIsUp):
            train(settings, data, path, {}, deadline=0)
    train(OTHER, data, path, {})
    train(SKINNET, data, path, {})
    assert steps.count == 12


def test_a_damaged_file_is_kept_and_trained_again(data, path):
    path.parent.mkdir()
    path.write_bytes(b"cut short")
    train(SKINNET, data, path, {})
    assert path.with_name("net.kept-1.safetensors").read_bytes() == b"cut short"
    assert weights.settings_in(path, SkinNetSettings) == SKINNET


def test_fine_tuning_starts_from_8_bit_weights(data, path, tmp_path):
    standing_still = replace(SKINNET, width=16, schedule=Schedule(epochs=1, learning_rate=0))
    weights.save(tmp_path / "whole", standing_still.build(), {"key": "start"})
    weights.export(tmp_path / "whole", tmp_path / "small", bits=8)
    train(standing_still, data, path, {}, start=tmp_path / "small")
    name = "bottleneck.0.0.weight"
    assert load_file(tmp_path / "small")[name].dtype == torch.int8
    assert torch.allclose(load_file(path)[name], load_file(tmp_path / "whole")[name], atol=1e-3)
    assert read_weights_record(path)["format"] == 1


def test_training_stops_on_nan(data, path):
    with pytest.raises(InputError, match="learning rate"):
        train(replace(SKINNET, schedule=Schedule(2, 1e38, 2)), data, path, {})
    assert not path.exists()


def test_an_unreachable_hub_is_an_error_not_a_random_start(data, path, monkeypatch):
    import timm

    def offline(name, pretrained=False):
        raise OSError("no route")

    monkeypatch.setattr(timm, "create_model", offline)
    with pytest.raises(InputError, match="does not start from random"):
        train(replace(COMPACT, backbone="convnext_tiny.fb_in1k"), data, path, {})


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_under_torchrun_stop_together_and_resume(small_dataset, tmp_path, monkeypatch):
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
    command = [*launch, "-m", "skinrepro", "train", "skinnet", "--out", run.folder]
    stopped = subprocess.run([*command, "--minutes", "1e-9"], capture_output=True, text=True, timeout=300)
    assert stopped.returncode == 0 and "1 of its 5 steps" in stopped.stdout, stopped.stderr
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for fold in (0, 1):
        record = read_weights_record(run.trained("skinnet", fold))
        assert record["machine"]["processes"] == "2" and record["history"][-1]["dice"] < record["history"][0]["dice"]
