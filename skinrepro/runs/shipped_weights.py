"""A run that trains nothing, and scores the weights that come with the kit."""

import pandas as pd

from skinrepro.data.datasets import Dataset
from skinrepro.learning.records import read_weights_record
from skinrepro.methods import METHODS, SHIPPED_FILES, origin_of
from skinrepro.runs.profiles import Profile
from skinrepro.runs.record import Record
from skinrepro.runs.results import Results
from skinrepro.support.errors import UsageError

TRAINS_NOTHING = "This run scores the shipped weights, and trains nothing. To train, start a run in another folder."


def require_fit(profile: Profile, folds: int, dataset: Dataset) -> None:
    """Refuse a run that the shipped weights cannot stand in for, or whose scores would be no test of them."""
    width, height = read_weights_record(SHIPPED_FILES["detector"])["about"]["size"]
    if profile.size != (width, height) or folds != 1:
        raise UsageError(
            f"The shipped weights are one fold, for images of {width}×{height}. Leave out `folds`, and choose the "
            "profile gpu, which needs no GPU with them, or demo."
        )
    origins = [origin_of(name) for name, method in METHODS.items() if method.shipped]
    scored = [sample.id for sample in dataset.samples if sample.split != "train"]
    seen = [name for name in scored if any(origin.has_seen(name) for origin in origins)]
    if seen:
        raise UsageError(
            f"The shipped weights were trained on {len(seen)} of this folder's validation and test images, such as "
            f"{seen[0]}, so a score on them would be no test. Take those images out."
        )


def settings_of(profile: Profile) -> Record:
    """The settings with which each of the profile's networks that is shipped was trained."""
    shipped = [network for network in profile.networks if network in SHIPPED_FILES]
    return {network: read_weights_record(SHIPPED_FILES[network])["settings"] for network in shipped}


def has_recorded_images(record: Record) -> bool:
    """Whether a run has the same dataset as the recorded run, at the same size and in full."""
    recorded = Results.recorded().record
    return all(record[name] == recorded[name] for name in ("dataset", "image_size", "at_most"))


def recorded_rows(table: str, **values: str) -> pd.DataFrame:
    """Rows of the recorded results, for networks that are not shipped and so cannot be run again.

    Args:
        table: A table's name.
        values: Only rows with these values in these columns.
    """
    recorded = Results.recorded()
    if table not in recorded:
        return pd.DataFrame()
    rows = recorded[table]
    for column, value in values.items():
        rows = rows[rows[column] == value]
    return rows.dropna(axis="columns", how="all")
