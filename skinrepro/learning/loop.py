"""The one training loop of every network: batches, optimiser steps, and the learning curves.

The random numbers of a step depend only on the seed and the step's number. So a training that resumes from a
checkpoint takes the same steps as an unbroken one.
"""

import math
import time
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from skinrepro.imaging.stacks import Stack
from skinrepro.learning import distributed
from skinrepro.learning.augment import augment
from skinrepro.learning.device import as_batch, autocast, precision, seeded
from skinrepro.learning.network import Losses, Network
from skinrepro.learning.settings import Schedule
from skinrepro.support.errors import InputError

VALIDATION_BATCH = 8
_WARM_UP = 0.05  # of an annealed training
_GRADIENT_LIMIT = 2.0  # of the norm of all the gradients, in an annealed training
_STEPS_BETWEEN_READINGS = 25  # reading the losses waits for the device, but divergence should be noticed soon


def rate_factor(schedule: Schedule, done: float) -> float:
    """The share of the learning rate in force when `done` of the training (0 to 1) has passed."""
    if not schedule.anneal:
        return 1.0
    warm_up = min(done / _WARM_UP, 1)
    return warm_up * (1 + math.cos(math.pi * done)) / 2


def batches_per_epoch(schedule: Schedule, images: int) -> int:
    """An epoch leaves out the few images that do not fill a last batch. Fewer images than a batch make one."""
    return max(images // schedule.batch_size, 1)


@torch.no_grad()
def validate(network: Network, data: Stack) -> float:
    """The mean overlap with the truth: of boxes for a detector, of masks otherwise."""
    network.eval()
    overlaps = []
    for start in range(0, len(data), VALIDATION_BATCH):
        images = as_batch(data.images[start : start + VALIDATION_BATCH], network.device)
        masks = as_batch(data.masks[start : start + VALIDATION_BATCH], network.device)
        with autocast(network.device):
            overlaps.append(network.overlap(images, masks))
    return float(torch.cat(overlaps).mean())


def _parameter_groups(network: Network) -> list[dict]:
    """Parameters that share a learning rate and a weight decay. Biases and norms, which have one axis, do not decay."""
    schedule = network.settings.schedule
    pretrained = network.pretrained_shares()
    groups = defaultdict(list)
    for parameter in network.parameters():
        share = schedule.pretrained_rate * pretrained[parameter] if parameter in pretrained else 1.0
        decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
        groups[share, decay].append(parameter)
    return [{"params": group, "share": share, "weight_decay": decay} for (share, decay), group in groups.items()]


class Trainer:
    """A network with its optimiser.

    Args:
        network: Its settings give the schedule.
        dtype: What the layers compute in, by default the device's fastest. The weights stay in float32.
    """

    def __init__(self, network: Network, dtype: torch.dtype | None = None) -> None:
        self.network = network
        self.schedule = network.settings.schedule
        self.dtype = dtype or precision(network.device)
        self.optimiser = torch.optim.AdamW(_parameter_groups(network), fused=True)
        self.scaler = torch.GradScaler(enabled=self.dtype == torch.float16)  # small gradients would vanish in fp16

    def step(self, images: np.ndarray, masks: np.ndarray, done: float) -> Losses:
        """Train on one batch, without waiting for the device.

        Args:
            images: RGB uint8, (N, H, W, 3).
            masks: Bool, (N, H, W).
            done: How much of the training has passed, from 0 to 1. It sets the learning rate.

        Returns:
            The losses by name, still on the device. Of a loss that is taken twice, the second value.
        """
        device = self.network.device
        for group in self.optimiser.param_groups:
            self.set_rate(group, self.schedule.learning_rate * group["share"] * rate_factor(self.schedule, done))
        return self.learn(as_batch(images, device), as_batch(masks, device))

    def set_rate(self, group: dict, rate: float) -> None:
        """Give one of the optimiser's groups of parameters its learning rate for the next step."""
        group["lr"] = rate

    def learn(self, images: Tensor, masks: Tensor) -> Losses:
        """The part of a step that runs on the device: augment the batch, and descend on each of its losses."""
        batch, truth = augment(images, masks, self.schedule.augmentation)

        seen: Losses = {}
        steps = self.network.train().training_steps(batch, truth)
        while True:
            with autocast(self.network.device, self.dtype):  # around the forward pass only
                losses = next(steps, None)
            if losses is None:
                return seen
            self._descend(torch.stack(list(losses.values())).sum())
            seen |= {name: loss.detach() for name, loss in losses.items()}

    def _descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()  # to None, so Adam leaves alone whatever this loss does not reach
        self.scaler.scale(loss).backward()
        distributed.average_gradients(self.network)
        if self.schedule.anneal:
            self.scaler.unscale_(self.optimiser)
            all_at_once = self.network.device.type != "mps"  # which MPS cannot do
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), _GRADIENT_LIMIT, foreach=all_at_once)
        self.scaler.step(self.optimiser)
        self.scaler.update()


@dataclass
class Progress:
    """How far a training has come: all that a checkpoint holds besides tensors."""

    step: int = 0
    seconds: float = 0.0  # spent in steps, without validation and checkpoints
    losses: dict[str, list[float]] = field(default_factory=dict)  # of each step of the epoch under way
    history: list[dict[str, float]] = field(default_factory=list)  # a row for each finished epoch


class Loop:
    """A training that is taken forward one step at a time, so that its caller can store it or stop between steps.

    Args:
        trainer: The network and its optimiser.
        training: The images to learn from.
        validation: The images that are scored after each epoch. They only draw the curve, and choose nothing.
        progress: Where to go on from. It is updated in place.
    """

    def __init__(self, trainer: Trainer, training: Stack, validation: Stack, progress: Progress) -> None:
        self.trainer = trainer
        self.schedule = trainer.schedule
        self.training = training
        self.validation = validation
        self.progress = progress
        self.batch_size = min(self.schedule.batch_size, len(training))
        if self.batch_size < distributed.processes():
            raise InputError(
                f"A batch of {self.batch_size} cannot be shared by {distributed.processes()} processes. "
                "Raise batch_size."
            )
        self.per_epoch = batches_per_epoch(self.schedule, len(training))
        self.total = self.schedule.epochs * self.per_epoch
        self._unread: list[Losses] = []

    def _batch(self, step: int) -> np.ndarray:
        """The indices of this process's share of a step's images. Each epoch has its own order."""
        epoch, place = divmod(step, self.per_epoch)
        order = np.random.default_rng([self.schedule.seed, epoch]).permutation(len(self.training))
        batch = order[place * self.batch_size : (place + 1) * self.batch_size]
        return batch[distributed.rank() :: distributed.processes()]

    def _seed(self, step: int) -> int:
        sequence = np.random.SeedSequence([self.schedule.seed, step, distributed.rank()])
        return int(sequence.generate_state(1)[0])

    def advance(self) -> None:
        """Take the next step and, if it ends an epoch, add a row to the history."""
        started = time.monotonic()
        step = self.progress.step
        chosen = self._batch(step)
        done = (step + 0.5) / self.total
        with seeded(self._seed(step), self.trainer.network.device):
            self._unread.append(self.trainer.step(self.training.images[chosen], self.training.masks[chosen], done))
        self.progress.step += 1
        self.progress.seconds += time.monotonic() - started

        if self.progress.step % self.per_epoch == 0:
            self._end_epoch()
        elif len(self._unread) >= _STEPS_BETWEEN_READINGS:
            self.read_losses()

    def read_losses(self) -> None:
        """Wait for the device, and bring the latest steps' losses into the progress. Raise if one is not finite."""
        started = time.monotonic()
        for losses in self._unread:
            values = {name: loss.item() for name, loss in losses.items()}
            if not all(map(math.isfinite, values.values())):
                raise InputError(f"Training stopped: the losses became {values}. Lower the learning rate.")
            for name, value in values.items():
                self.progress.losses.setdefault(name, []).append(value)
        self._unread.clear()
        self.progress.seconds += time.monotonic() - started

    def _end_epoch(self) -> None:
        self.read_losses()
        if distributed.rank() == 0:
            row = {
                "epoch": self.progress.step // self.per_epoch,
                "seconds": self.progress.seconds,
                "validation": validate(self.trainer.network, self.validation),
            }
            mean_losses = {name: float(np.mean(values)) for name, values in self.progress.losses.items()}
            self.progress.history.append(row | mean_losses)
        self.progress.losses = {}
