"""A run folder: what it was made from, and the files that its notebooks pass to each other."""

import logging
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from skinrepro.data import check
from skinrepro.data.datasets import Dataset, Sample
from skinrepro.data.names import original_id
from skinrepro.learning.records import read_weights_record, weights_file
from skinrepro.learning.settings import NetworkSettings
from skinrepro.methods import SHIPPED_FILES
from skinrepro.runs import images, shipped_weights, starting
from skinrepro.runs.origins import Origins
from skinrepro.runs.profiles import Profile, profile_named
from skinrepro.runs.record import SHIPPED, Record, caption, read_run_record, uses_shipped_weights
from skinrepro.runs.results import Results
from skinrepro.runs.tables import VARIANT_PART, source_of, table_file, trained_by
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import write_json
from skinrepro.support.notebook import typed_path
from skinrepro.support.ownership import Ledger
from skinrepro.support.sheets import write_csv

_CHANGED = "The images have changed since this run began. Run 01_data.ipynb again."
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """A run folder, with the content of its run.json. Make one with `Run.start` or `Run.open`."""

    folder: Path
    record: Record

    @classmethod
    def open(cls, folder: str | Path) -> Run:
        """A run that has been started."""
        return cls(typed_path(folder), read_run_record(typed_path(folder)))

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
        weights: str = "",
    ) -> Run:
        """Check the data and write run.json. Results that were computed from other inputs are cleared away.

        Args:
            folder: The run folder. It is made if need be.
            profile: "demo", "cpu", "gpu" or "paper".
            data: A dataset's folder, or "" for phantoms.
            seed: Seeds the training, the shaken boxes and the distortions.
            folds: How many of the five folds to train; 0 keeps the profile's number.
            images: At most so many images in each split; 0 keeps the profile's limits.
            test_sets: The folders of further test sets by name, such as {"ph2": "PH2Dataset"}.
            weights: "shipped" scores the weights that come with the kit. "" trains the run's own.
        """
        folder = typed_path(folder)
        data = str(typed_path(data)) if data else ""
        chosen = profile_named(profile)
        if min(seed, images) < 0:
            raise UsageError(f"seed is {seed} and images {images}; neither may be negative.")
        if weights not in ("", SHIPPED):
            raise UsageError(f"weights is {weights!r}; expected {SHIPPED!r}, or nothing to train the run's own.")
        at_most = [min(count, images or count) for count in chosen.images]
        choices = {"profile": profile, "seed": seed, "folds": folds or chosen.folds, "at_most": at_most}
        choices["weights"] = weights
        further = {name: str(typed_path(place)) for name, place in (test_sets or {}).items() if place}

        record, dataset = starting.new_record(folder, choices, data, further)
        run = cls(folder, record)
        if run.uses_shipped_weights:
            shipped_weights.require_fit(chosen, record["folds"], dataset)
        settings_so_far = starting.make_way(folder, record, dataset)
        record["settings"] = {name: asdict(run.settings(name)) for name in chosen.networks} | settings_so_far
        if run.uses_shipped_weights:
            record["settings"] = shipped_weights.settings_of(chosen)
        write_json(folder / "run.json", record)
        run.write("data", check.counts(dataset))
        for note in dataset.notes:
            _log.warning(note)
        return run

    @classmethod
    def open_or_start(cls, folder: str | Path, profile: str, data: str | Path = "") -> Run:
        """The run that a folder holds, left as it is; or else a new one.

        Args:
            folder: The run folder.
            profile: A run that is already there must have this profile.
            data: A dataset's folder, whose images such a run must have. "" starts a new run on phantoms.
        """
        folder = typed_path(folder)
        data = typed_path(data) if data else ""
        with Ledger(folder).locked():  # under torchrun, every process comes here
            if not (folder / "run.json").exists():
                return cls.start(folder, profile, str(data))
        run = cls.open(folder)
        has_other_images = data and not images.are_the_runs(images.images_of(run.record, data), run.record)
        if profile != run.record["profile"] or has_other_images:
            raise UsageError(
                f"{folder} holds a run with another profile or other images ({run.caption}). Choose another folder."
            )
        if data:
            images.remember_place(run.record["fingerprint"], data)
        return run

    def __repr__(self) -> str:
        return f"Run({self.caption})"

    @property
    def caption(self) -> str:
        """One line that says what the run's results are measured on."""
        return caption(self.record)

    @property
    def profile(self) -> Profile:
        """How large the run is."""
        return profile_named(self.record["profile"])

    @property
    def uses_shipped_weights(self) -> bool:
        """Whether it scores the weights that come with the kit, and trains nothing."""
        return uses_shipped_weights(self.record)

    @property
    def weights(self) -> Path | None:
        """What to give `skinrepro.segment` as `weights`, for the networks that this run scores."""
        return None if self.uses_shipped_weights else self.folder

    @property
    def folds(self) -> range:
        """The numbers of the folds that it trains."""
        return range(self.record["folds"])

    @cached_property
    def dataset(self) -> Dataset:
        """The run's own images. They must be the ones that it began with."""
        stored = self.record["data"]
        place = images.place_of(self.folder, stored, self.record["fingerprint"]) if stored else ""
        dataset = images.images_of(self.record, place)
        if not images.are_the_runs(dataset, self.record):
            raise InputError(_CHANGED)
        return dataset

    @cached_property
    def test_sets(self) -> dict[str, list[Sample]]:
        """The test images by dataset: the run's own, then each further set, less any image that the run learns from."""
        sets = {self.dataset.name: self.dataset.split("test")}
        learnt_from = {original_id(sample.id) for sample in self.dataset.samples if sample.split != "test"}
        for name, entry in self.record.get("test_sets", {}).items():
            further = images.checked_test_set(name, images.place_of(self.folder, entry["data"], entry["fingerprint"]))
            if further.fingerprint() != entry["fingerprint"]:
                raise InputError(_CHANGED)
            sets.setdefault(name, [sample for sample in further.samples if original_id(sample.id) not in learnt_from])
        return sets

    def settings(self, network: str, epochs: int = 0) -> NetworkSettings:
        """A network's settings in this run. On phantoms, backbones are small and start at random.

        Args:
            network: Its name in the profile.
            epochs: How long to train it; 0 keeps the profile's schedule.
        """
        return self._adapted(self.profile.settings_of(network, epochs), epochs)

    def study_settings(self, epochs: int = 0) -> NetworkSettings:
        """The detector's settings in the depth experiment and on the paper's 70/20/10 split."""
        if self.profile.study_detector is None:
            return self.settings("detector", epochs)
        return self._adapted(self.profile.study_detector, epochs)

    def _adapted(self, settings: NetworkSettings, epochs: int) -> NetworkSettings:
        if self.record["synthetic"]:
            settings = settings.without_download()
        schedule = replace(settings.schedule, seed=self.record["seed"], epochs=epochs or settings.schedule.epochs)
        return replace(settings, schedule=schedule)

    def note_trained(self, network: str, fold: int = 0) -> None:
        """Record that a network has been trained on this run's images, and put its true settings into run.json."""
        path = weights_file(self.folder, network, fold)
        with Ledger(self.folder).locked():
            Origins(self.folder, self.record).note_weights(path)
            stored = read_run_record(self.folder)
            settings = read_weights_record(path)["settings"]
            stored["settings"][network] = settings
            self.record["settings"][network] = settings
            write_json(self.folder / "run.json", stored)
            self._drop_stale_variant_scores()

    def _drop_stale_variant_scores(self) -> None:
        """They are scored last, so until then they would keep the other notebooks from reading their own scores."""
        origins = Origins(self.folder, self.record)
        for path, source in Results(self.folder).files("segmentation").items():
            if path.name.startswith(VARIANT_PART) and origins.why_stale(path, source):
                Ledger(self.folder).remove(path)

    def trained(self, network: str, fold: int = 0) -> Path:
        """The weights of a network that an earlier notebook has trained on this run's images, with its seed."""
        if self.uses_shipped_weights:
            return SHIPPED_FILES[network]
        path = weights_file(self.folder, network, fold)
        notebook = f"{trained_by(network)}.ipynb"
        if not path.exists():
            raise InputError(f"weights/{path.name} is missing. Run {notebook} first: it trains that network.")
        if not Origins(self.folder, self.record).weights_fit(path):
            raise InputError(
                f"weights/{path.name} was trained on other images or with another seed. Run {notebook} again."
            )
        record = read_weights_record(path)
        installed = self.settings(record["about"].get("variant_of", network)).code()
        if record.get("code", installed) != installed:
            _log.warning("weights/%s was trained by other code than is installed. %s renews it.", path.name, notebook)
        return path

    def write(self, table: str, rows: pd.DataFrame, part: str = "") -> None:
        """Store results/TABLE.csv with its origin. With no rows, an earlier table of that name is removed.

        Args:
            table: A name in `runs.tables.SOURCES`.
            rows: In a run on phantoms they are marked as synthetic, unless they bring a column that says.
            part: Which part these rows are, of a table that several notebooks add to.
        """
        path = table_file(self.folder, table, part)
        ledger = Ledger(self.folder)
        if rows.empty:
            ledger.remove(path)
            return
        if self.record["synthetic"] and "synthetic" not in rows:
            rows = rows.assign(synthetic=True)
        with ledger.replacing(path):
            write_csv(path, rows)
            Origins(self.folder, self.record).note_result(path, source_of(table, part))
