"""A run folder: what it was made from, and the files that its notebooks pass to each other."""

import platform
import shutil
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.data import check, synthetic
from skinrepro.data.datasets import FOLDS, Dataset, Sample
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.decoding import picture_size
from skinrepro.learning.records import weights_file
from skinrepro.learning.settings import NetworkSettings
from skinrepro.runs.profiles import Profile, profile_named
from skinrepro.runs.record import FORMAT, caption, read_run_record
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import at_home, write_json
from skinrepro.support.sheets import write_csv

_PHANTOMS_AT_MOST = (400, 50, 100)
_LIBRARIES = (
    "skinrepro",
    "torch",
    "torchvision",
    "timm",
    "numpy",
    "numba",
    "opencv-python-headless",
    "pillow",
)
_TRAINED_BY = {"detector": "02_detector", "skinnet": "03_skinnet", "compact": "08_shipped_model"}


def _dataset(data: str, counts: tuple[int, ...]) -> Dataset:
    if not data:
        return synthetic.phantom_dataset(tuple(map(min, counts, _PHANTOMS_AT_MOST)))
    return open_dataset(data).subset(counts)


def _require_trainable(dataset: Dataset, folds: int) -> None:
    check.require_sound(dataset)
    if not 1 <= folds <= FOLDS:
        raise UsageError(f"folds is {folds}; expected 1 to {FOLDS}.")
    if min(len(dataset.training(fold)) for fold in range(folds)) < 2 or not dataset.split("test"):
        raise InputError(
            f"A run needs training and test images, and this folder has {check.counts(dataset).iloc[0].to_dict()}. "
            "PH2 is only for testing: give it as `-p ph2 FOLDER`, beside ISIC 2017."
        )


def _image_size(dataset: Dataset) -> str:
    sizes = sorted({picture_size(sample.image) for sample in dataset.split("test")})
    return " to ".join(dict.fromkeys(f"{width}×{height}" for width, height in (sizes[0], sizes[-1])))


@dataclass(frozen=True)
class Run:
    folder: Path
    record: dict[str, Any]

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        return cls(Path(folder), read_run_record(Path(folder)))

    @classmethod
    def start(
        cls,
        folder: str | Path,
        profile: str = "demo",
        data: str = "",
        seed: int = 0,
        folds: int = 0,
        images: int = 0,
        test_sets: dict[str, str] | None = None,
    ) -> "Run":
        """Check the data and write run.json. `folds` and `images` (a cap on each split) default to the profile's."""
        from skinrepro.learning.device import best_device

        folder, chosen = Path(folder), profile_named(profile)
        if min(seed, images) < 0:
            raise UsageError(f"seed is {seed} and images {images}; neither may be negative.")
        counts = [min(count, images or count) for count in chosen.images]
        dataset = _dataset(data, tuple(counts))
        _require_trainable(dataset, folds or chosen.folds)
        inputs = {"profile": profile, "dataset": dataset.name, "fingerprint": dataset.fingerprint()}
        inputs |= {"data": str(at_home(data).resolve()) if data else ""}
        inputs |= {"seed": seed, "folds": folds or chosen.folds, "at_most": counts}  # type: ignore[dict-item]
        _clear_stale(folder, inputs)
        record = {"format": FORMAT, **inputs, "synthetic": not data, "image_size": _image_size(dataset)}
        record["test_sets"] = {name: place for name, place in (test_sets or {}).items() if place}
        run = cls(folder, record)
        record["settings"] = {name: asdict(run.settings(name)) for name in chosen.networks}
        record["versions"] = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
        record["device"] = f"{best_device().type} ({platform.system()}, {platform.machine()})"
        write_json(folder / "run.json", record)
        run.write("data", check.counts(dataset))
        return run

    def __repr__(self) -> str:
        return f"Run({self.caption})"

    @property
    def caption(self) -> str:
        return caption(self.record)

    @property
    def profile(self) -> Profile:
        return profile_named(self.record["profile"])

    @property
    def folds(self) -> range:
        return range(self.record["folds"])

    @cached_property
    def dataset(self) -> Dataset:
        dataset = _dataset(self.record["data"], tuple(self.record["at_most"]))
        if not self.record["synthetic"] and dataset.fingerprint() != self.record["fingerprint"]:
            raise InputError("The images have changed since this run began. Run 01_data.ipynb again.")
        return dataset

    @property
    def test_sets(self) -> dict[str, list[Sample]]:
        """The run's test images by dataset: its own, then each further test set that it was given."""
        sets = {self.dataset.name: self.dataset.split("test")}
        for name, folder in self.record.get("test_sets", {}).items():
            sets[name] = list(check.checked_dataset(folder).samples)
        return sets

    def settings(self, network: str, epochs: int = 0) -> NetworkSettings:
        """A network's settings in this run. On phantoms, backbones are small and start at random."""
        if network not in self.profile.networks:
            raise UsageError(f"There is no network {network!r}. Choose from {', '.join(self.profile.networks)}.")
        if epochs < 0:
            raise UsageError(f"epochs is {epochs}; expected a positive number, or 0 for the profile's own.")
        settings = self.profile.networks[network]
        settings = settings.without_download() if self.record["synthetic"] else settings
        schedule = replace(settings.schedule, seed=self.record["seed"], epochs=epochs or settings.schedule.epochs)
        return replace(settings, schedule=schedule)

    def trained(self, network: str, fold: int = 0) -> Path:
        """The weights of a network that an earlier notebook has trained on this run's data."""
        from skinrepro.learning.records import read_weights_record

        path = weights_file(self.folder, network, fold)
        notebook = f"{_TRAINED_BY[network.split('-')[0]]}.ipynb"
        if not path.exists():
            raise InputError(f"{path} is missing. Run {notebook} first: it trains that network.")
        if read_weights_record(path)["settings"]["schedule"]["seed"] != self.record["seed"]:
            raise InputError(f"{path} was trained with another seed. Run {notebook} again.")
        return path

    def write(self, table: str, rows: pd.DataFrame, part: str = "") -> None:
        """Store results/TABLE.csv, or one part of a table that several notebooks add to."""
        path = self.folder / "results" / (f"parts/{table}/{part}.csv" if part else f"{table}.csv")
        if rows.empty:
            path.unlink(missing_ok=True)
            return
        if self.record["synthetic"] and "synthetic" not in rows:
            rows = rows.assign(synthetic=True)
        write_csv(path, rows)


def _clear_stale(folder: Path, inputs: dict[str, Any]) -> None:
    """Results computed from other inputs must not outlive them. Another kind of run is never overwritten."""
    if not (folder / "run.json").exists():
        if any((folder / name).exists() for name in ("results", "figures", "report.html")):
            raise UsageError(f"{folder} holds files that a run would overwrite, and is no run. Choose another folder.")
        return
    earlier = read_run_record(folder)
    moved = earlier["dataset"] == "isic2017" and not Path(earlier["data"]).exists()  # the same images, elsewhere
    if any(earlier[name] != inputs[name] for name in ("profile", "dataset", *(() if moved else ("data",)))):
        raise UsageError(f"{folder} holds another run ({caption(earlier)}). Choose another folder, or delete that one.")
    if any(earlier[name] != value for name, value in inputs.items()):
        for name in ("results", "figures"):
            shutil.rmtree(folder / name, ignore_errors=True)
        (folder / "report.html").unlink(missing_ok=True)
