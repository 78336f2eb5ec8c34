"""One training loop for every network.

The random numbers of a step depend only on the seed and the step's number, so a run that resumes from a
checkpoint ends with the weights of an unbroken one.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from skinrepro.imaging.stacks import Stack
from skinrepro.learning import distributed, weights
from skinrepro.learning.augment import augment
from skinrepro.learning.device import as_batch, autocast, precision
from skinrepro.learning.network import Network
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.settings import NetworkSettings, Schedule
from skinrepro.support.errors import InputError
from skinrepro.support.files import fingerprint
from skinrepro.support.parallel import progress

CHECKPOINT_SECONDS = 120


@dataclass
class _Progress:
    """Everything a checkpoint holds besides tensors."""

    step: int = 0
    seconds: float = 0.0
    losses: dict[str, list[float]] = field(default_factory=dict)  # of the epoch under way
    history: list[dict[str, float]] = field(default_factory=list)


def rate_factor(schedule: Schedule, done: float) -> float:
    """The share of the learning rate in force when `done` of the training (0 to 1) has passed."""
    return min(done / 0.05, 1) * (1 + math.cos(math.pi * done)) / 2 if schedule.anneal else 1.0


def validate(network: Network, data: Stack) -> float:
    """The mean overlap with the truth: of boxes for a detector, of masks otherwise."""
    network.eval()
    with torch.no_grad(), autocast(network.device):
        overlaps = [
            network.overlap(*(as_batch(part[i : i + 8], network.device) for part in (data.images, data.masks)))
            for i in range(0, len(data), 8)
        ]
    return float(torch.cat(overlaps).mean())


class Trainer:
    """A network with its optimiser, which can take a step, and be stored and restored."""

    def __init__(self, network: Network) -> None:
        self.network, self.schedule = network, network.settings.schedule
        pretrained = {p for part in network.pretrained_parts() for p in part.parameters()}
        groups = defaultdict(list)
        for parameter in network.parameters():
            share = self.schedule.pretrained_rate if parameter in pretrained else 1.0
            groups[share, self.schedule.weight_decay * (parameter.ndim > 1)].append(parameter)
        self.optimiser = torch.optim.AdamW(
            [{"params": group, "share": key[0], "weight_decay": key[1]} for key, group in groups.items()],
            fused=True,
        )
        self.scaler = torch.GradScaler(enabled=precision(network.device) == torch.float16)

    def step(self, images: np.ndarray, masks: np.ndarray, done: float) -> dict[str, float]:
        """Train on one batch, and return its losses."""
        network, seen = self.network.train(), dict[str, float]()
        for group in self.optimiser.param_groups:
            group["lr"] = self.schedule.learning_rate * group["share"] * rate_factor(self.schedule, done)
        batch = as_batch(images, network.device), as_batch(masks, network.device)
        steps = network.training_steps(*augment(*batch, self.schedule.augmentation))
        while True:
            with autocast(network.device):
                losses = next(steps, None)
            if losses is None:
                return seen
            seen |= {name: loss.item() for name, loss in losses.items()}
            if not math.isfinite(sum(seen.values())):
                raise InputError(f"Training stopped: the losses became {seen}. Lower the learning rate.")
            self._descend(torch.stack(list(losses.values())).sum())

    def _descend(self, loss: torch.Tensor) -> None:
        self.optimiser.zero_grad()  # to None, so Adam leaves alone whatever this loss does not reach
        self.scaler.scale(loss).backward()
        distributed.average_gradients(self.network)
        if self.schedule.anneal:
            self.scaler.unscale_(self.optimiser)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=self.network.device.type != "mps")
        self.scaler.step(self.optimiser)
        self.scaler.update()

    def store(self, path: Path, key: str, state: _Progress) -> None:
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for name, parameter in self.network.named_parameters():
            tensors |= {f"{part}/{name}": v for part, v in self.optimiser.state.get(parameter, {}).items()}
        weights.write_tensors(path, tensors, {"key": key, "progress": asdict(state)})

    def restore(self, path: Path) -> _Progress:
        tensors = load_file(path, str(self.network.device))
        self.network.load_state_dict({name: tensors[f"network/{name}"] for name in self.network.state_dict()})
        for name, parameter in self.network.named_parameters():
            if f"step/{name}" in tensors:  # the fused optimiser needs its moments in the parameter's layout
                self.optimiser.state[parameter] = {"step": tensors[f"step/{name}"].clone()} | {
                    part: torch.empty_like(parameter).copy_(tensors[f"{part}/{name}"])
                    for part in ("exp_avg", "exp_avg_sq")
                }
        return _Progress(**read_weights_record(path)["progress"])


def _holds(path: Path, key: str) -> bool:
    return path.exists() and read_weights_record(path)["key"] == key


def _fit(trainer: Trainer, state: _Progress, data: tuple[Stack, Stack], store: Callable, what: str) -> None:
    schedule, (training, validation) = trainer.schedule, data
    rank, processes = distributed.join(trainer.network.device)
    batch_size = min(schedule.batch_size, len(training))
    if batch_size < processes:
        raise InputError(f"A batch of {batch_size} cannot be shared by {processes} processes. Raise batch_size.")
    per_epoch = len(training) // batch_size
    total, stored = schedule.epochs * per_epoch, time.monotonic()
    steps = range(state.step, total)
    for step in steps if rank else progress(steps, what, initial=state.step, total=total):
        started, (epoch, place) = time.monotonic(), divmod(step, per_epoch)
        order = np.random.default_rng([schedule.seed, epoch]).permutation(len(training))
        chosen = order[place * batch_size : (place + 1) * batch_size][rank::processes]
        torch.manual_seed(int(np.random.SeedSequence([schedule.seed, step, rank]).generate_state(1)[0]))
        losses = trainer.step(training.images[chosen], training.masks[chosen], (step + 0.5) / total)
        for name, value in losses.items():
            state.losses.setdefault(name, []).append(value)
        state.step, state.seconds = step + 1, state.seconds + time.monotonic() - started
        if place == per_epoch - 1 and rank == 0:
            row = {
                "epoch": epoch + 1,
                "seconds": state.seconds,
                "validation": validate(trainer.network, validation),
            }
            state.history.append(row | {name: float(np.mean(v)) for name, v in state.losses.items()})
            state.losses = {}
        if rank == 0 and time.monotonic() - stored >= CHECKPOINT_SECONDS:
            store()
            stored = time.monotonic()


def train(
    settings: NetworkSettings,
    data: tuple[Stack, Stack],
    path: Path,
    about: dict[str, Any],
    start: Path | None = None,
) -> None:
    """Train a network into the weights file `path`, unless that file already holds this very training.

    `data` holds the training and the validation images, and `about` describes them for the record.
    `start` names weights to fine-tune, in place of ImageNet's. A file or checkpoint is reused only if the
    settings, the starting weights and every pixel are the same.
    """
    origin = read_weights_record(start)["key"] if start else None
    key = fingerprint(asdict(settings), origin, [part.digest() for part in data])
    checkpoint = path.with_suffix(".checkpoint")
    if _holds(path, key):
        return
    torch.manual_seed(settings.schedule.seed)
    network = weights.build(settings)
    trainer, state = Trainer(network), _Progress()
    rank, processes = distributed.join(network.device)
    if _holds(checkpoint, key):
        state = trainer.restore(checkpoint)
    elif start:
        network.load_state_dict(load_file(start))
    else:
        network.load_pretrained()
    _fit(trainer, state, data, lambda: trainer.store(checkpoint, key, state), path.stem)
    if rank == 0:
        machine = {"device": network.device.type, "precision": str(precision(network.device))}
        machine |= {"threads": str(torch.get_num_threads()), "processes": str(processes)}
        weights.save(path, network, {"key": key, "about": about, "machine": machine, "history": state.history})
        checkpoint.unlink(missing_ok=True)
    distributed.wait_for_all()
