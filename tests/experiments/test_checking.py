from dataclasses import replace

import pytest

from skinrepro.experiments.checking import Plan, Trial, estimated_hours, try_network
from skinrepro.runs import Run
from skinrepro.runs.profiles import PROFILES


def test_the_paper_profiles_estimate_counts_every_fold_and_epoch():
    plan = Plan.of_profile(PROFILES["paper"])
    assert plan.trainings("detector") == [1600] * 5 + [1400]
    assert plan.trainings("compact-teacher") == [2000]
    trial = Trial(step_seconds=1, validation_seconds=0.1)
    assert estimated_hours(plan, "skinnet", trial) == pytest.approx(5 * 100 * (200 + 15) / 3600)


def test_a_runs_estimate_uses_its_own_images(small_dataset, tmp_path):
    run = Run.start(tmp_path / "run", data=str(small_dataset), folds=2)
    plan = Plan.of_run(run)
    assert len(plan.trainings("skinnet")) == 2 and plan.trainings("compact-teacher") == [6]


def test_a_trial_downloads_nothing():
    """The tests forbid the hub, and these settings name pretrained weights."""
    settings = replace(PROFILES["demo"].networks["detector"], backbone="test_resnet.r160_in1k", size=(64, 48))
    trial = try_network(settings, (64, 48))
    assert trial.step_seconds > 0 and trial.validation_seconds > 0 and not trial.problem
