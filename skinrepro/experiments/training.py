"""Train a run's networks, and record how each was trained."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from skinrepro.data.cache import stack
from skinrepro.data.datasets import Sample
from skinrepro.experiments.scoring import labelled
from skinrepro.learning.backbones import is_pretrained
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.learning.settings import NetworkSettings
from skinrepro.learning.training import train
from skinrepro.runs import Run


def train_on(
    run: Run,
    name: str,
    settings: NetworkSettings,
    samples: Sequence[Sample],
    fold: int = 0,
    start: Path | None = None,
) -> Path:
    """Train one network, or find it trained. The curves follow the run's validation images."""
    size, path = run.profile.size, weights_file(run.folder, name, fold)
    validation = run.dataset.validation(fold)
    about = {"dataset": run.dataset.name, "fold": fold, "training_images": len(set(samples)), "size": size}
    train(settings, (stack(samples, size), stack(validation, size)), path, about, start)
    return path


def finishing_images(run: Run) -> list[Sample]:
    """All the training images, and those with large lesions twice: the first phase draws these too small."""
    samples = run.dataset.split("train")
    shares = stack(samples, run.profile.size).masks.mean((1, 2))
    return samples + [sample for sample, share in zip(samples, shares, strict=True) if share > 0.25]


def train_folds(run: Run, name: str, epochs: int = 0) -> list[Path]:
    """One network for each fold, trained on the other four. The compact model is one network, in two phases."""
    settings = run.settings(name, epochs)
    if name == "compact":
        return [train_on(run, name, settings, finishing_images(run), start=train_folds(run, "compact-base", epochs)[0])]
    folds = run.folds[:1] if name == "compact-base" else run.folds
    return [train_on(run, name, settings, run.dataset.training(fold), fold) for fold in folds]


def curves(name: str, paths: Sequence[Path]) -> pd.DataFrame:
    """A row for each fold and epoch: the losses and the validation score, beside the schedule."""
    parts = []
    for record in map(read_weights_record, paths):
        settings, backbone = record["settings"], record["settings"].get("backbone", "none")
        labels = {
            "network": name,
            "fold": record["about"]["fold"],
            "input": "{}×{}".format(*settings["size"]),
        }
        labels["backbone"] = (
            backbone if is_pretrained(backbone) or backbone == "none" else f"{backbone or 'small'}, random weights"
        )
        labels["images"] = record["about"]["training_images"]
        labels["machine"] = "{device}, {threads} thread(s), {precision}".format(**record["machine"]).replace(
            "torch.", ""
        )
        parts.append(labelled(pd.DataFrame(record["history"]), **labels))
    return pd.concat(parts)


def train_networks(run: Run, names: Sequence[str], epochs: int = 0) -> pd.DataFrame:
    """Train each network, resuming or reusing what is there, and return their learning curves."""
    parts = {name: curves(name, train_folds(run, name, epochs)) for name in names}
    for name, rows in parts.items():
        run.write("training", rows, part=name)
    return pd.concat(parts.values())
