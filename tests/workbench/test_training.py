import pandas as pd
import pytest

from skinrepro.experiments.own_methods import score_own_methods
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.methods import origin_of
from skinrepro.report.trainings import compare_runs
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError, UsageError
from skinrepro.workbench import training, watchers
from skinrepro.workbench.training import train

TINY = {"size": (32, 32), "width": 4, "epochs": 2}


@pytest.fixture
def run(small_dataset, tmp_path):
    return Run.start(tmp_path / "run", data=str(small_dataset), seed=3)


def test_the_command_starts_a_run_and_its_variant_is_a_method(cli, small_dataset, tmp_path):
    out = tmp_path / "new"
    settings = ("--set", "size=32,32", "width=4", "--set", "epochs=1", "--set", "learning_rate=1e-4")
    status, said = cli("train", "skinnet", "--data", small_dataset, "--out", out, *settings, "--name", "slow")
    assert status == 0 and "--method slow" in said and "cpu profile" in said
    trained = read_weights_record(weights_file(out, "slow"))["settings"]
    assert (trained["size"], trained["schedule"]["learning_rate"]) == ([32, 32], 1e-4)
    assert not weights_file(out, "skinnet").exists()

    photos = small_dataset / "train"
    assert cli("segment", photos, "--out", tmp_path / "masks", "--method", "slow", "--weights", out)[0] == 0
    status, said = cli("evaluate", tmp_path / "masks", photos)
    assert status == 0 and "that the method was trained on" in said
    status, said = cli("segment", photos, "--out", tmp_path / "masks", "--method", "slwo", "--weights", out)
    assert status == 2 and "threshold, slow" in said


@pytest.mark.parametrize(
    ("network", "changes", "name", "words"),
    [
        ("detector", {"learning_rat": 1}, "", "Did you mean learning_rate"),
        ("detector", {"width": 4}, "", "no setting 'width'"),
        ("detector", {"learning_rate": "fast"}, "", "expected a number"),
        ("detector", {"learning_rate": "nan"}, "", "above 0"),
        ("detector", {"weight_decay": -1}, "", "from 0 up"),
        ("detector", {"batch_size": 2.5}, "", "a whole number"),
        ("detector", {"size": "64"}, "", "2 values"),
        ("detector", {"four_step": "maybe"}, "", "true or false"),
        ("detector", {"box_loss": "l2"}, "", "mse or l1"),
        ("detector", {}, "../up", "cannot be called"),
        ("detector", {}, "detector-tuned", "the kit's"),
        ("detector", {}, "otsu", "the kit's"),
        ("unet", {}, "", "no network 'unet'"),
        ("compact-base", {}, "mine", "to vary"),
    ],
)
def test_a_wrong_call_writes_nothing(tmp_path, network, changes, name, words):
    with pytest.raises(UsageError, match=words):
        train(network, tmp_path / "run", changes=changes, name=name, profile="demo")
    assert not (tmp_path / "run").exists()


def test_settings_that_make_no_network_are_an_input_error(run):
    with pytest.raises(InputError, match="cannot be trained with"):
        train("detector", run.folder, changes={"backbone": "resnet0"})


def test_a_run_that_is_there_is_never_started_again(run, small_dataset, ph2_folder):
    train("skinnet", run.folder, small_dataset, TINY)
    assert Run.open(run.folder).record["seed"] == 3
    assert set(Results(run.folder)["training"]["network"]) == {"skinnet-size-32-32-width-4-epochs-2"}
    for other in ({"data": ph2_folder}, {"profile": "cpu"}):
        with pytest.raises(UsageError, match="another profile or other images"):
            train("skinnet", run.folder, changes=TINY, **other)


def test_curves_grow_in_one_output_and_in_tensorboards_log(run, monkeypatch):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    shown = []
    monkeypatch.setattr(training, "in_notebook", lambda: True)
    for name in ("display", "update_display"):
        monkeypatch.setattr(
            watchers, name, lambda data, name=name, **how: shown.append((name, data, how["display_id"]))
        )
    rows = train("skinnet", run.folder, changes=TINY, name="tiny", tensorboard=True)
    (first, one_epoch, place), (second, two_epochs, same_place) = shown
    assert (first, second, place) == ("display", "update_display", same_place) and one_epoch != two_epochs

    train("skinnet", run.folder, changes=TINY, name="tiny", tensorboard=True)  # is only read, and logged anew
    logged = EventAccumulator(str(run.folder / "tensorboard" / "tiny-fold0")).Reload().Scalars("validation")
    assert [event.step for event in logged] == [1, 2]
    assert [event.value for event in logged] == pytest.approx(list(rows["validation"]))


def test_two_runs_stand_in_one_chart_and_table(cli, run, small_dataset, tmp_path):
    other = Run.start(tmp_path / "other", data=str(small_dataset), seed=4)
    scores = [train("skinnet", one.folder, changes=TINY, name="tiny")["validation"].iloc[-1] for one in (run, other)]
    assert cli("train", "--compare", run.folder, other.folder, "--report", tmp_path / "both")[0] == 0
    table = pd.read_csv(tmp_path / "both" / "trainings.csv")
    assert list(table["run"]) == ["run", "other"] and list(table["settings that differ"]) == ["seed=3", "seed=4"]
    assert list(table["validation"]) == pytest.approx(scores, abs=1e-3)
    assert [len(ax.lines) for ax in compare_runs(run.folder, other.folder).figure.axes] == [2, 2]
    assert cli("train", "detector", "--compare", run.folder)[0] == 1


def test_a_variants_scores_go_when_it_is_trained_again(run):
    train("skinnet", run.folder, changes=TINY, name="tiny")
    score_own_methods(run)
    assert Results(run.folder).scores()["method"].tolist() == ["tiny", "tiny"]
    train("skinnet", run.folder, changes=TINY | {"epochs": 1}, name="tiny")
    assert "segmentation" not in Results(run.folder)


def test_a_shipped_partner_serves_to_segment_but_not_to_score(run, caplog):
    train("skinnet-crops", run.folder, changes=TINY, name="tiny")
    detector, skinnet = origin_of("tiny", run.folder).weights.split(" and ")
    assert detector.endswith("weights/detector.safetensors") and skinnet.endswith("tiny-fold0.safetensors")
    assert score_own_methods(run).empty and "tiny is not scored: weights/detector-fold0" in caplog.text
