"""How a run differs from the protocol of Vesal et al., judging by what it did and not by its profile's name."""

import re
from collections.abc import Sequence

import pandas as pd

from skinrepro.data.catalogue import title_of
from skinrepro.data.datasets import FOLDS
from skinrepro.report.cells import reported
from skinrepro.runs.profiles import PROFILES
from skinrepro.runs.results import Results

NONE_KNOWN = "none known"
_FULL_SCHEDULES = dict(PROFILES["paper"].networks)
_REDUCED_SIDE_PX = 1024  # most of ISIC 2017's originals are larger, so a set with none larger is a reduced copy
_SPLITS = {"train": "training", "validation": "validation", "test": "test"}


def data_differences(results: Results) -> list[str]:
    """How the run's images differ from the paper's: all of ISIC 2017, as distributed."""
    record = results.record
    if record["dataset"] != "isic2017":
        return [f"{title_of(record['dataset'])}, not ISIC 2017"]
    differences = []
    counts = results["data"].iloc[0]
    for split, word in _SPLITS.items():
        expected = int(reported("vesal-table-1", "ISIC 2017", split))
        if counts[split] != expected:
            differences.append(f"{counts[split]} of {expected} {word} images")
    sides_px = [int(side) for side in re.findall(r"\d+", record["image_size"])]
    if max(sides_px) <= _REDUCED_SIDE_PX:
        differences.append(f"images of {record['image_size']}, not the originals")
    return differences


def fold_differences(results: Results, methods: Sequence[str]) -> list[str]:
    """Whether these methods were scored in fewer folds than the paper's five."""
    rows = results["segmentation"]
    folds = min(rows[rows["method"] == method]["fold"].nunique() for method in methods)
    return [f"{folds} of {FOLDS} folds"] if folds < FOLDS else []


def _network_differences(network: str, rows: pd.DataFrame) -> list[str]:
    full = _FULL_SCHEDULES[network]
    differences = []
    epochs = rows.groupby("fold")["epoch"].max().min()
    if epochs < full.schedule.epochs:
        differences.append(f"{epochs} of {full.schedule.epochs} epochs")
    width, height = full.size
    inputs = sorted(set(rows["input"]))
    if inputs != [f"{width}×{height}"]:
        differences.append(f"input {' and '.join(inputs)} for {width}×{height}")
    if rows["backbone"].str.contains("random weights").any():
        differences.append("not pretrained")
    return differences


def training_differences(results: Results, networks: Sequence[str]) -> list[str]:
    """How the epochs, inputs and backbones of these networks differ from those of the `paper` profile."""
    if "training" not in results:
        return ["no record of the training"]
    training = results["training"]
    differences = []
    for network in networks:
        rows = training[training["network"] == network]
        own = _network_differences(network, rows) if len(rows) else ["no record of the training"]
        if own:
            differences.append(f"{network}: {', '.join(own)}")
    return differences


def in_words(differences: Sequence[str]) -> str:
    """The differences as one cell of a table."""
    return "; ".join(differences) or NONE_KNOWN
