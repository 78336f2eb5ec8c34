"""Begin a run, or begin it again: write run.json, and clear away results that no longer belong."""

import platform
from importlib.metadata import version
from pathlib import Path

from skinrepro.data.datasets import Dataset
from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.sizes import span_of
from skinrepro.runs import images
from skinrepro.runs.origins import Origins
from skinrepro.runs.record import (
    FORMAT,
    Record,
    caption,
    inputs_key,
    read_run_record,
    stored_path,
    uses_shipped_weights,
)
from skinrepro.runs.results import Results
from skinrepro.runs.tables import TABLES, table_file
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home
from skinrepro.support.ownership import Ledger

_LIBRARIES = ("skinrepro", "torch", "torchvision", "timm", "numpy", "numba", "opencv-python-headless", "pillow")


def _machine() -> Record:
    from skinrepro.learning.device import best_device

    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    return {"versions": versions, "device": f"{best_device().type} ({platform.system()}, {platform.machine()})"}


def earlier_record(folder: Path) -> Record | None:
    """The record of the run that the folder already holds, if any. A folder of other people's results is refused."""
    if (folder / "run.json").exists():
        return read_run_record(folder)
    if any((folder / name).exists() for name in ("results", "figures", "report.html")):
        raise UsageError(f"{folder} holds files that a run would overwrite, and is no run. Choose another folder.")
    return None


def _stored_folder(folder: Path, place: str, dataset: Dataset) -> dict[str, str]:
    """How run.json names a folder of images."""
    if place:
        images.remember_place(dataset.fingerprint(), place)
    return {"data": stored_path(place, folder) if place else "", "fingerprint": dataset.fingerprint()}


def new_record(folder: Path, choices: Record, data: str, test_sets: dict[str, str]) -> tuple[Record, Dataset]:
    """Check the images, and describe a run on them.

    Args:
        folder: The run folder, to which paths are made relative.
        choices: The profile, seed, folds, `at_most` and weights.
        data: The folder of the run's own images, or "" for phantoms.
        test_sets: The folder of each further test set, by its name.
    """
    earlier = earlier_record(folder)
    record = {"format": FORMAT, **choices}
    if data and earlier and images.has_format_1_splits(earlier):
        record["splits_of_format"] = 1
        dataset = images.images_of(record | {"dataset": "own"}, data)
    else:
        dataset = images.chosen_images(data, tuple(choices["at_most"]))
    images.require_trainable(dataset, choices["folds"])

    record |= {"dataset": dataset.name, **_stored_folder(folder, data, dataset)}
    image_size = span_of(picture_size(sample.image) for sample in dataset.split("test"))
    record |= {"synthetic": not data, "image_size": image_size, "test_sets": {}}
    for name, place in test_sets.items():
        test_set = images.checked_test_set(name, place)
        record["test_sets"][name] = _stored_folder(folder, place, test_set) | {"images": len(test_set.samples)}
    return record | _machine(), dataset


def _require_same_kind(folder: Path, earlier: Record, record: Record) -> None:
    """A run with another profile, dataset or kind of weights is never overwritten. Its images may have been moved."""
    places = [(folder / at_home(one["data"])).resolve() for one in (earlier, record)]
    has_moved = earlier["fingerprint"] == record["fingerprint"] or (
        earlier["dataset"] == "isic2017" and not places[0].exists()
    )
    same_data = earlier["dataset"] == record["dataset"] and (places[0] == places[1] or has_moved)
    same_weights = uses_shipped_weights(earlier) == uses_shipped_weights(record)
    if earlier["profile"] != record["profile"] or not same_data or not same_weights:
        raise UsageError(f"{folder} holds another run ({caption(earlier)}). Choose another folder, or delete that one.")


def _clear_results(folder: Path) -> None:
    """Remove the kit's own tables, figures and report. Edited ones are set aside, and other files stay."""
    ledger = Ledger(folder)
    results = Results(folder)
    for table in TABLES:
        for path in {*results.files(table), table_file(folder, table)}:
            ledger.remove(path)
    for path in [*ledger.untouched_below(folder / "figures"), folder / "report.html"]:
        ledger.remove(path)


def _adopt_format_1(folder: Path, earlier: Record, record: Record, dataset: Dataset) -> bool:
    """Record the origins of the weights that still fit, as format 1 did not. Return whether the results fit too."""
    same_choices = all(earlier[name] == record[name] for name in ("seed", "at_most"))
    if not (same_choices and images.are_the_runs(dataset, earlier)):
        return False
    for network in earlier["settings"]:
        for path in folder.glob(f"weights/{network}-fold?.safetensors"):
            if Origins(folder, earlier).weights_fit(path):
                Origins(folder, record).note_weights(path)
    return earlier["folds"] == record["folds"] and not record["test_sets"]


def make_way(folder: Path, record: Record, dataset: Dataset) -> Record:
    """Deal with the run that the folder already holds, and return the settings of its networks that still stand."""
    earlier = earlier_record(folder)
    if earlier is None:
        return {}
    _require_same_kind(folder, earlier, record)
    if earlier["format"] == 1:
        results_fit = _adopt_format_1(folder, earlier, record, dataset)
    else:
        results_fit = inputs_key(earlier) == inputs_key(record)
    if results_fit:
        return earlier["settings"]
    _clear_results(folder)
    return {}
