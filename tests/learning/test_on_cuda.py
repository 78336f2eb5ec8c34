"""What only a real CUDA card can show. Without one, these are skipped."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from skinrepro.data.phantoms import phantom
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.cuda_graphs import ReplayingTrainer
from skinrepro.learning.device import seeded
from skinrepro.learning.loop import Trainer
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.training import TimeIsUp, train
from skinrepro.runs.profiles import PROFILES

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")

NETWORKS = PROFILES["demo"].networks


def phantoms(seeds):
    drawn = [phantom(seed, (128, 96)) for seed in seeds]
    return Stack(np.stack([one.image for one in drawn]), np.stack([one.mask for one in drawn]))


def losses_of_steps(trainer, shares_done):
    """Each step has other images, other random numbers and, if the schedule anneals, another learning rate."""
    losses = []
    for step, done in enumerate(shares_done):
        batch = phantoms(range(4 * step, 4 * step + 4))
        with seeded(step, trainer.network.device):
            losses.append(trainer.step(batch.images, batch.masks, done))
    return [sum(loss.item() for loss in of_step.values()) for of_step in losses]


def untrained(name, **schedule):
    settings = NETWORKS[name].without_download()
    with seeded(0):
        return weights.build(replace(settings, schedule=replace(settings.schedule, **schedule)))


@pytest.mark.parametrize("name", NETWORKS)
def test_a_replayed_step_sees_its_own_batch_and_random_numbers(name):
    """Nothing is learnt here, because the card's rounding would set two trainings apart."""
    plain = losses_of_steps(Trainer(untrained(name, learning_rate=0.0)), [0.5] * 4)
    replayed = losses_of_steps(ReplayingTrainer(untrained(name, learning_rate=0.0)), [0.5] * 4)
    assert len(set(plain)) == 4
    assert replayed == pytest.approx(plain, rel=1e-3)


def test_replayed_steps_learn_as_plain_ones_do():
    shares_done = np.linspace(0.01, 0.99, 8)
    plain = losses_of_steps(Trainer(untrained("skinnet-tuned")), shares_done)
    replayed = losses_of_steps(ReplayingTrainer(untrained("skinnet-tuned")), shares_done)
    assert plain[-1] < 0.9 * plain[0]
    assert replayed == pytest.approx(plain, rel=0.03)


def test_a_replayed_step_follows_the_schedule_down_to_a_rate_of_zero():
    trainer = ReplayingTrainer(untrained("skinnet-tuned"))
    losses_of_steps(trainer, [0.5] * 3)
    before = trainer.network.classes.weight.clone()
    losses_of_steps(trainer, [1.0])
    assert torch.equal(trainer.network.classes.weight, before)


def test_older_cards_train_in_fp16():
    losses = losses_of_steps(Trainer(untrained("skinnet"), torch.float16), [0.5] * 12)
    assert losses[-1] < losses[0]


def test_a_stopped_training_goes_on(tmp_path):
    settings = NETWORKS["skinnet"].with_epochs(12)
    data = phantoms(range(32)), phantoms(range(32, 40))
    path = tmp_path / "skinnet.safetensors"
    with pytest.raises(TimeIsUp):
        train(settings, data, path, {}, deadline=0)
    train(settings, data, path, {})

    record = read_weights_record(path)
    assert record["machine"]["device"] == "cuda"
    assert len(record["history"]) == 12
    assert record["history"][-1]["validation"] > 0.5
