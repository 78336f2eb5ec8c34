"""Try a few steps of each network on this machine, and estimate how long a whole profile's training would take.

The steps are taken on phantoms and from random weights, which cost the same as real ones and need no download.
"""

import math
import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import torch

from skinrepro.data.datasets import FOLDS
from skinrepro.data.manifests import official_images
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.sizes import Size
from skinrepro.imaging.stacks import Stack
from skinrepro.learning import weights
from skinrepro.learning.cuda_graphs import fastest_trainer
from skinrepro.learning.device import best_device, precision, seeded
from skinrepro.learning.loop import VALIDATION_BATCH, batches_per_epoch, validate
from skinrepro.learning.settings import NetworkSettings
from skinrepro.runs import Run
from skinrepro.runs.profiles import Profile
from skinrepro.support.errors import UsageError

_TIMED_STEPS = 3  # on a CUDA card the first of them records the step, which their median leaves out
_WITH_PIECES = 1.75  # the student's pictures for each training image, on ISIC 2017
_DETECTION_SHARE = 0.7  # of the training set, in the paper's own split for its detector


@dataclass(frozen=True)
class Plan:
    """What a run would train."""

    networks: dict[str, NetworkSettings]
    size: Size  # of the training images
    training_images: int  # of all the folds together
    validation_images: int
    folds: int
    detection_split: bool

    @classmethod
    def of_profile(cls, profile: Profile) -> Plan:
        """The profile on ISIC 2017."""
        official = official_images()["split"].value_counts()
        most_training, most_validation, _ = profile.images
        return cls(
            networks=profile.networks,
            size=profile.size,
            training_images=min(int(official["train"]), most_training),
            validation_images=min(int(official["validation"]), most_validation),
            folds=profile.folds,
            detection_split=profile.detection_split,
        )

    @classmethod
    def of_run(cls, run: Run) -> Plan:
        """A run that has been started, on its own images."""
        return cls(
            networks={name: run.settings(name) for name in run.profile.networks},
            size=run.profile.size,
            training_images=len(run.dataset.split("train")),
            validation_images=len(run.dataset.validation(0)),
            folds=len(run.folds),
            detection_split=run.profile.detection_split,
        )

    def only(self, names: Sequence[str], epochs: int = 0) -> Plan:
        """The plan for some networks and a number of epochs. No names mean all, and 0 keeps each one's epochs."""
        if epochs < 0:
            raise UsageError(f"epochs is {epochs}; expected a positive number, or 0 for the profile's own.")
        networks = {}
        for name in names or self.networks:
            if name not in self.networks:
                raise UsageError(f"There is no network {name!r}. Choose from {', '.join(self.networks)}.")
            settings = self.networks[name]
            networks[name] = settings.with_epochs(epochs or settings.schedule.epochs)
        return replace(self, networks=networks)

    def trainings(self, name: str) -> list[int]:
        """The number of images in each training that this network gets."""
        outside_a_fold = self.training_images * (FOLDS - 1) // FOLDS
        if name == "compact-base":
            return [outside_a_fold]
        if name in ("compact-student", "compact"):
            return [round(_WITH_PIECES * self.training_images)]
        if name in ("compact-all", "compact-teacher"):
            return [self.training_images]
        counts = [outside_a_fold] * self.folds
        if name == "detector" and self.detection_split:
            counts.append(round(_DETECTION_SHARE * self.training_images))
        return counts


@dataclass(frozen=True)
class Trial:
    """What a few steps of one network cost. If they failed, `problem` says why and the numbers are NaN."""

    step_seconds: float = math.nan
    validation_seconds: float = math.nan  # for one image
    memory_gb: float = math.nan
    problem: str = ""


def device_description() -> str:
    """The device that training would use, and its precision."""
    device = best_device()
    dtype = str(precision(device)).removeprefix("torch.")
    if device.type == "cuda":
        card = torch.cuda.get_device_properties(device)
        return f"{card.name} with {card.total_memory / 1e9:.0f} GB, in {dtype}"
    if device.type == "cpu":
        return f"the CPU with {torch.get_num_threads()} thread(s), in {dtype}"
    return f"{device}, in {dtype}"


def _peak_bytes(device: torch.device) -> float:
    """The most memory that this process has held on the device."""
    if device.type == "cuda":
        return torch.cuda.max_memory_reserved(device)
    if device.type == "mps":
        return torch.mps.driver_allocated_memory()
    if sys.platform == "win32":
        return math.nan
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def _seconds(work: Callable[[], object], repeats: int) -> float:
    """The median time of some work. A first call, which prepares the kernels, is not counted."""
    work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def _phantoms(count: int, size: Size) -> Stack:
    drawn = [phantom(seed, size) for seed in range(count)]
    return Stack(np.stack([one.image for one in drawn]), np.stack([one.mask for one in drawn]))


def try_network(settings: NetworkSettings, size: Size) -> Trial:
    """Take a few training steps, and validate, on images of `size`. The memory is that of the whole process."""
    batch = _phantoms(settings.schedule.batch_size, size)
    validation = _phantoms(VALIDATION_BATCH, size)
    with seeded(0, best_device()):
        trainer = fastest_trainer(weights.build(settings))

        def step() -> None:
            losses = trainer.step(batch.images, batch.masks, done=0.5)
            total = sum(loss.item() for loss in losses.values())  # reading them waits for the device
            if not math.isfinite(total):
                raise FloatingPointError(f"the loss became {total}")

        step_seconds = _seconds(step, _TIMED_STEPS)
        validation_seconds = _seconds(lambda: validate(trainer.network, validation), 1) / len(validation)
    return Trial(step_seconds, validation_seconds, _peak_bytes(best_device()) / 1e9)


def _in_a_new_process(settings: NetworkSettings, size: Size) -> Trial:
    """So that the peak of memory is this network's own, and running out of it ends only this trial."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
        try:
            return process.submit(try_network, settings, size).result()
        except BrokenProcessPool:
            return Trial(problem="the process was ended, most likely for lack of memory")
        except (RuntimeError, MemoryError, FloatingPointError) as error:
            first_line = str(error).partition("\n")[0]
            return Trial(problem=f"{type(error).__name__}: {first_line}")


def estimated_hours(plan: Plan, name: str, trial: Trial) -> float:
    """The time for all of one network's trainings, with the validation after each epoch."""
    schedule = plan.networks[name].schedule
    seconds = 0.0
    for images in plan.trainings(name):
        steps = batches_per_epoch(schedule, images) * trial.step_seconds
        validation = plan.validation_images * trial.validation_seconds
        seconds += schedule.epochs * (steps + validation)
    return seconds / 3600


def check(plan: Plan) -> Iterator[tuple[str, Trial]]:
    """Try each network of the plan in turn, and yield its name with what it cost."""
    for name, settings in plan.networks.items():
        yield name, _in_a_new_process(settings, plan.size)
