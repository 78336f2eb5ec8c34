import shutil

import pytest

import skinrepro
from skinrepro.data.manifests import official_images
from skinrepro.data.synthetic import write_phantoms
from skinrepro.experiments import detection, training, two_stage
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import score
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.settings import settings_in
from skinrepro.methods import SHIPPED_FILES, methods_of
from skinrepro.report.build import show
from skinrepro.runs import Run, chain, shipped_weights
from skinrepro.runs.profiles import PROFILES, SHIPPED_PROFILE
from skinrepro.runs.results import Results
from skinrepro.support.errors import UsageError

NETWORKS = [network for method in methods_of("vesal") for network in method.networks]


@pytest.fixture
def run(tmp_path):
    return Run.start(tmp_path / "run", images=5, weights="shipped")


def test_its_scores_are_those_of_segment_and_nothing_is_trained(tmp_path):
    write_phantoms(tmp_path / "data", (5, 1, 1), (256, 192))
    run = Run.start(tmp_path / "run", data=str(tmp_path / "data"), weights="shipped")
    training.train_networks(run, NETWORKS)
    detection.find_boxes(run)
    scores = two_stage.score_networks(run).set_index("method")["JI"]

    (sample,) = run.dataset.split("test")
    for method in methods_of("vesal"):
        by_segment = score(skinrepro.segment(sample.image, method.name), read_mask(sample.mask))["JI"]
        assert scores[method.name] == pytest.approx(by_segment, abs=0.005)
        assert by_segment > 0.5
    assert not (run.folder / "weights").exists()


def test_the_recorded_rows_belong_to_the_shipped_files():
    recorded = Results.recorded()["training"]
    for network in NETWORKS:
        curve = recorded[recorded["network"] == network]["validation"]
        assert list(curve) == pytest.approx(list(training.shipped_curves(network)["validation"]), abs=1e-3)


def test_on_phantoms_it_borrows_no_recorded_scores_and_names_the_real_training_data(run):
    assert "shipped weights" in run.caption and not shipped_weights.has_recorded_images(run.record)
    assert detection.depth_experiment(run, "").empty
    training.train_networks(run, ["detector", "compact-teacher"])
    schedules = show(run, "schedules").text
    assert "compact-teacher" in schedules and "ISIC 2017" in schedules and "SYNTHETIC" not in schedules


def test_it_refuses_to_train(run):
    with pytest.raises(UsageError, match="trains nothing"):
        training.train_networks(run, ["skinnet"], epochs=1)
    with pytest.raises(UsageError, match="trains nothing"):
        detection.depth_experiment(run, "2")


def test_it_never_shares_a_folder_with_a_run_that_trains(run):
    with pytest.raises(UsageError, match="holds another run"):
        Run.start(run.folder, images=5)
    assert chain.default_folder("demo", "", shipped_weights=True) != chain.default_folder("demo", "")


@pytest.mark.parametrize(
    ("choices", "words"),
    [({"weights": "mine"}, "expected 'shipped'"), ({"folds": 2}, "one fold"), ({"profile": "paper"}, "256×192")],
)
def test_what_the_weights_cannot_stand_in_for_is_refused(tmp_path, choices, words):
    with pytest.raises(UsageError, match=words):
        Run.start(tmp_path / "run", images=10, **{"weights": "shipped", **choices})
    assert not (tmp_path / "run" / "run.json").exists()


def test_the_weights_are_not_scored_on_their_training_images(tmp_path):
    data = tmp_path / "data"
    write_phantoms(data, (5, 1, 1), (128, 96))
    learnt = official_images().query("split == 'train'").index[0]
    for kind in ("images", "masks"):
        shutil.move(next((data / "test" / kind).iterdir()), data / "test" / kind / f"{learnt}.png")
    with pytest.raises(UsageError, match=learnt):
        Run.start(tmp_path / "run", data=str(data), weights="shipped")


@pytest.mark.parametrize("network", NETWORKS)
def test_the_gpu_profile_is_what_was_shipped(network):
    settings = PROFILES[SHIPPED_PROFILE].networks[network]
    assert settings_in(SHIPPED_FILES[network], type(settings)) == settings
    assert len(read_weights_record(SHIPPED_FILES[network])["history"]) == settings.schedule.epochs
