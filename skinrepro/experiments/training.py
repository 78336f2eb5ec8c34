"""Train a run's networks, and record how each was trained."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from skinrepro.compact.targets import as_drawn
from skinrepro.data.cache import stack
from skinrepro.data.datasets import Sample
from skinrepro.experiments.distilling import LARGE_LESION, averaged, distilled, sharp_copies, with_fur
from skinrepro.experiments.scoring import labelled
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.backbones import is_pretrained
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.learning.settings import NetworkSettings
from skinrepro.learning.training import Watcher, train
from skinrepro.methods import SHIPPED_FILES
from skinrepro.runs import Run, shipped_weights
from skinrepro.runs.variants import Variant
from skinrepro.support.errors import UsageError


def train_on(
    run: Run,
    name: str,
    settings: NetworkSettings,
    samples: Sequence[Sample],
    fold: int = 0,
    start: Path | None = None,
    deadline: float = math.inf,
    watchers: Sequence[Watcher] = (),
    variant_of: str = "",
    pictures: Stack | None = None,
) -> Path:
    """Train one network, or find it trained, and return its weights file.

    Args:
        run: Gives the folder, the images' size, and the validation images that the curves follow.
        name: The network's name in the run.
        settings: The network and its schedule.
        samples: The training images.
        fold: Which fold this is.
        start: Weights to go on from, in place of ImageNet's.
        deadline: When to store a checkpoint and stop, on the clock of `time.monotonic`.
        watchers: Each is given the learning curves as they grow.
        variant_of: For a variant, the profile's network that it stands in for.
        pictures: What the network is shown, if not just the samples with their masks.
    """
    if run.uses_shipped_weights:
        raise UsageError(shipped_weights.TRAINS_NOTHING)
    size = run.profile.size
    path = weights_file(run.folder, name, fold)
    ids = sorted({sample.id for sample in samples})
    about = {
        "dataset": run.dataset.name,
        "synthetic": run.record["synthetic"],
        "fold": fold,
        "size": size,
        "training_images": len(ids),
        "training_ids": ids,
    }
    if variant_of:
        about["variant_of"] = variant_of
    training = pictures or stack(samples, size)
    validation = stack(run.dataset.validation(fold), size)
    train(settings, (training, validation), path, about, start, deadline, watchers)
    run.note_trained(name, fold)
    return path


def finishing_images(run: Run) -> list[Sample]:
    """All the training images, and those with large lesions twice: the first phase draws these too small."""
    samples = run.dataset.split("train")
    shares = stack(samples, run.profile.size).masks.mean(axis=(1, 2))
    large = [sample for sample, share in zip(samples, shares, strict=True) if share > LARGE_LESION]
    return samples + large


def train_folds(
    run: Run,
    network: str,
    epochs: int = 0,
    deadline: float = math.inf,
    watchers: Sequence[Watcher] = (),
    variant: Variant | None = None,
    sharper: str = "",
) -> list[Path]:
    """One network for each fold, trained on the other four. Each phase of the compact model is one network.

    Args:
        run: The run to train it in.
        network: Its name in the run's profile.
        epochs: How long to train it; 0 keeps the profile's schedule.
        deadline: When to store a checkpoint and stop, on the clock of `time.monotonic`.
        watchers: Each is given the learning curves as they grow.
        variant: Is trained in the network's place, under its own name. Of the compact model it changes only the
            last phase, and starts from the run's own earlier ones.
        sharper: A folder with larger copies of some training images. The compact model's pieces are cut from these.

    Returns:
        Each fold's weights file.
    """
    settings = run.settings(network, epochs)
    if variant:
        train_one = partial(train_on, run, variant.name, variant.applied_to(settings), variant_of=network)
    else:
        train_one = partial(train_on, run, network, settings)
    train_one = partial(train_one, deadline=deadline, watchers=watchers)

    def earlier_phase(name: str) -> Path:
        if variant and weights_file(run.folder, name).exists():
            return run.trained(name)
        (path,) = train_folds(run, name, epochs, deadline, watchers, sharper=sharper)
        return path

    samples = run.dataset.split("train")
    if network == "compact-all":
        return [train_one(finishing_images(run), start=earlier_phase("compact-base"))]
    if network == "compact-teacher":
        return [train_one(samples, pictures=as_drawn(stack(samples, run.profile.size)))]
    if network in ("compact-student", "compact"):
        base = earlier_phase("compact-all")
        teacher = earlier_phase("compact-teacher")
        taught = partial(distilled, samples, sharp_copies(samples, sharper), run.profile.size, teacher, base)
        if network == "compact-student":
            return [train_one(samples, start=base, pictures=taught())]
        start = averaged(earlier_phase("compact-student"), base)
        return [train_one(samples, start=start, pictures=with_fur(taught()))]
    folds = run.folds[:1] if network == "compact-base" else run.folds
    return [train_one(run.dataset.training(fold), fold) for fold in folds]


def _backbone_in_words(backbone: str | None) -> str:
    if backbone is None:
        return "none"
    return backbone if is_pretrained(backbone) else f"{backbone or 'small'}, random weights"


def curves(name: str, paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each fold and epoch of a network: the losses and the validation score, beside the schedule."""
    parts = []
    for path in paths:
        record = read_weights_record(path)
        width, height = record["settings"]["size"]
        machine = record["machine"]
        precision = machine["precision"].removeprefix("torch.")
        processor = machine.get("card") or f"{machine['device']}, {machine['threads']} thread(s)"
        labels = {
            "network": name,
            "fold": record["about"]["fold"],
            "input": f"{width}×{height}",
            "backbone": _backbone_in_words(record["settings"].get("backbone")),
            "images": record["about"]["training_images"],
            "machine": f"{processor}, {precision}",
        }
        parts.append(labelled(pd.DataFrame(record["history"]), **labels))
    return pd.concat(parts)


def shipped_curves(name: str) -> pd.DataFrame:
    """The curves in a shipped file. Those of a network that is not shipped are in the recorded results."""
    if name in SHIPPED_FILES:
        rows = curves(name, [SHIPPED_FILES[name]])
    else:
        rows = shipped_weights.recorded_rows("training", network=name)
    return rows.assign(synthetic=False)


def train_networks(run: Run, names: Sequence[str], epochs: int = 0, sharper: str = "") -> pd.DataFrame:
    """Train each network, resuming or reusing what is there, and return their learning curves.

    A run on the shipped weights trains nothing, and gets the curves of their training.

    Args:
        run: The run to train them in.
        names: The networks' names in its profile.
        epochs: One number of epochs for them all; 0 keeps the profile's schedules.
        sharper: As for `train_folds`.
    """
    parts = []
    for name in names:
        if run.uses_shipped_weights and not epochs:
            rows = shipped_curves(name)
        else:
            rows = curves(name, train_folds(run, name, epochs, sharper=sharper))
        run.write("training", rows, part=name)
        parts.append(rows)
    return pd.concat(parts)
