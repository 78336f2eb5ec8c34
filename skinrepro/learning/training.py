"""Train a network into a weights file: reuse a finished training, resume an unfinished one, and stop without loss."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from skinrepro.imaging.stacks import Stack
from skinrepro.learning import checkpoints, distributed, weights
from skinrepro.learning.checkpoints import Identity
from skinrepro.learning.cuda_graphs import fastest_trainer
from skinrepro.learning.device import best_device, seeded
from skinrepro.learning.loop import Loop, Progress, Trainer
from skinrepro.learning.records import read_weights_record
from skinrepro.learning.settings import NetworkSettings
from skinrepro.support.files import fingerprint
from skinrepro.support.parallel import progress

CHECKPOINT_SECONDS = 120

Watcher = Callable[[str, list[dict[str, float]]], None]  # takes a training's name, and a row for each epoch so far


class TimeIsUp(Exception):
    """A training has reached its deadline and stored a checkpoint. The same call goes on from there."""


@contextmanager
def _ctrl_c_held_back() -> Iterator[threading.Event]:
    """Only note the first Ctrl-C, because weights in the middle of a step are not fit to be stored.

    A second one interrupts as usual. A program that handles the signal itself is left alone.
    """
    pressed = threading.Event()
    usual = signal.default_int_handler
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is not usual:
        yield pressed
        return

    def note(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        pressed.set()

    signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, usual)


def _begin(
    settings: NetworkSettings, checkpoint: Path, identity: Identity, start: Path | None
) -> tuple[Trainer, Progress]:
    """The network as this training's checkpoint left it; or else at its starting weights; or else at ImageNet's."""
    with seeded(settings.schedule.seed):
        network = weights.build(settings)
        trainer = fastest_trainer(network)
        if identity.is_in(checkpoint):
            return trainer, checkpoints.restore(checkpoint, trainer)
        if start:
            network.start_from(weights.read_tensors(start))
        else:
            network.load_pretrained()
    return trainer, Progress()


def _tell(watchers: Sequence[Watcher], name: str, history: list[dict[str, float]]) -> None:
    if distributed.rank() == 0:
        for watcher in watchers:
            watcher(name, history)


def _run(loop: Loop, checkpoint: Path, identity: Identity, deadline: float, watchers: Sequence[Watcher]) -> None:
    """Take the remaining steps, with a checkpoint every few minutes and before stopping early."""
    is_first = distributed.rank() == 0
    steps = range(loop.progress.step, loop.total)
    shown = progress(steps, checkpoint.stem, initial=steps.start, total=loop.total) if is_first else steps
    stored_at = time.monotonic()
    with _ctrl_c_held_back() as interrupted:
        for step in shown:
            loop.advance()
            if loop.progress.step % loop.per_epoch == 0:
                _tell(watchers, checkpoint.stem, loop.progress.history)
            is_late = time.monotonic() >= deadline and step + 1 < loop.total
            must_stop = distributed.anywhere(is_late or interrupted.is_set())
            if is_first and (must_stop or time.monotonic() - stored_at >= CHECKPOINT_SECONDS):
                loop.read_losses()  # raises if they have diverged, and so spares the last sound checkpoint
                checkpoints.store(checkpoint, loop.trainer, loop.progress, identity)
                stored_at = time.monotonic()
            if must_stop:
                distributed.wait_for_all()
                break
    if interrupted.is_set():
        raise KeyboardInterrupt
    if loop.progress.step < loop.total:
        raise TimeIsUp(f"{checkpoint.stem} has taken {loop.progress.step} of its {loop.total} steps.")


def _machine(trainer: Trainer) -> dict[str, str]:
    device = trainer.network.device
    return {
        "device": device.type,
        "card": torch.cuda.get_device_name(device) if device.type == "cuda" else "",
        "precision": str(trainer.dtype),
        "threads": str(torch.get_num_threads()),
        "processes": str(distributed.processes()),
    }


def train(
    settings: NetworkSettings,
    data: tuple[Stack, Stack],
    path: Path,
    about: dict[str, Any],
    start: Path | None = None,
    deadline: float = math.inf,
    watchers: Sequence[Watcher] = (),
) -> None:
    """Train a network into a weights file, unless that file already holds this very training.

    A file or checkpoint is reused only if the settings, the starting weights, every pixel and the code are the
    same. The weights of another training are never overwritten: they are set aside once the new ones are ready.
    Ctrl-C stores a checkpoint at the end of the step under way.

    Args:
        settings: The network and its schedule.
        data: The training images and the validation images.
        path: The weights file. The checkpoint lies beside it.
        about: What the file should say of its data: `dataset`, `fold`, `size`, `training_images` (their number),
            `training_ids`, and whether they are `synthetic`.
        start: Weights to fine-tune, in place of ImageNet's.
        deadline: When to stop, on the clock of `time.monotonic`. At least one step is always taken.
        watchers: Each is given the learning curves after every epoch, or once if the training is already done.

    Raises:
        TimeIsUp: The deadline has passed, and a checkpoint is stored.
    """
    origin = read_weights_record(start)["key"] if start else None
    key = fingerprint(asdict(settings), origin, [part.digest() for part in data])
    identity = Identity(key, settings.code())
    checkpoint = path.with_suffix(".checkpoint")

    distributed.join(best_device())
    if distributed.rank() == 0:
        identity.bring_back(path)
        identity.bring_back(checkpoint)
    distributed.wait_for_all()
    if identity.is_in(path):
        _tell(watchers, path.stem, read_weights_record(path).get("history", []))
        return

    trainer, reached = _begin(settings, checkpoint, identity, start)
    distributed.wait_for_all()  # no process may change the files before all have read them
    training, validation = data
    _run(Loop(trainer, training, validation, reached), checkpoint, identity, deadline, watchers)

    if distributed.rank() == 0:
        record = asdict(identity) | {"about": about, "machine": _machine(trainer), "history": reached.history}
        weights.save(path, trainer.network, record | trainer.network.finish(training, validation))
        if identity.is_in(checkpoint):
            checkpoint.unlink()
    distributed.wait_for_all()
