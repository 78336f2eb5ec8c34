"""made_from.json: for each result and weights file of a run, the data, weights and code that made it."""

from pathlib import Path
from typing import Any

from skinrepro.learning.records import SHIPPED_WEIGHTS, read_weights_record
from skinrepro.methods import SHIPPED_FILES, methods_of
from skinrepro.runs.record import Record, inputs_key, training_key, uses_shipped_weights
from skinrepro.runs.tables import Source
from skinrepro.support.files import file_digest, fingerprint, read_json, write_json
from skinrepro.support.ownership import Ledger, is_set_aside
from skinrepro.support.provenance import code_digest

FILE_NAME = "made_from.json"


def _identity(weights: Path) -> str:
    """What tells one training from another. It is read from the file's header."""
    record = read_weights_record(weights)
    return fingerprint(record.get("key"), record.get("code"))


def _installed(source: Source, record: Record) -> str:
    """A digest of the installed code and shipped weights with which a table would now be computed."""
    shipped = [SHIPPED_WEIGHTS / name for method in methods_of(*source.families) for name in method.shipped]
    if uses_shipped_weights(record):
        shipped += [SHIPPED_FILES[network] for network in source.networks if network in SHIPPED_FILES]
    return fingerprint(code_digest(*source.modules()), [file_digest(path) for path in shipped])


class Origins:
    """The origins of one run's files. Files from format 1 have none recorded."""

    def __init__(self, folder: Path, record: Record) -> None:
        self.folder = folder
        self.record = record
        self._file = folder / FILE_NAME

    def _all(self) -> dict[str, Any]:
        return read_json(self._file) if self._file.exists() else {}

    def _of(self, path: Path) -> dict[str, Any] | None:
        return self._all().get(path.relative_to(self.folder).as_posix())

    def _note(self, path: Path, origin: dict[str, Any]) -> None:
        with Ledger(self.folder).locked():
            write_json(self._file, self._all() | {path.relative_to(self.folder).as_posix(): origin})

    def _weights_files(self, source: Source) -> list[Path]:
        folder = self.folder / "weights"
        files = [path for network in source.networks for path in folder.glob(f"{network}-fold*.safetensors")]
        return sorted(path for path in files if not is_set_aside(path))

    def note_weights(self, path: Path) -> None:
        """Record that this file holds a training on the run's present images and seed."""
        self._note(path, {"inputs": training_key(self.record), "training": _identity(path)})

    def weights_fit(self, path: Path) -> bool:
        """Whether this file was trained on the run's present images and seed."""
        origin = self._of(path)
        if origin is None:
            seed = read_weights_record(path)["settings"]["schedule"]["seed"]
            return self.record["format"] == 1 and seed == self.record["seed"]
        return origin == {"inputs": training_key(self.record), "training": _identity(path)}

    def note_result(self, path: Path, source: Source) -> None:
        """Record that this table was computed just now."""
        weights = {file.name: _identity(file) for file in self._weights_files(source)}
        code = _installed(source, self.record)
        self._note(path, {"inputs": inputs_key(self.record), "weights": weights, "code": code})

    def why_stale(self, path: Path, source: Source) -> str:
        """Why a table no longer belongs with the rest of the run, or "" if it does."""
        origin = self._of(path)
        if origin and origin["inputs"] != inputs_key(self.record):
            return "was computed from other images, folds or another seed than the run now has"
        for file in self._weights_files(source):
            if origin:
                was_retrained = origin["weights"].get(file.name, _identity(file)) != _identity(file)
            else:
                was_retrained = "code" in read_weights_record(file)  # the table is of format 1, and these weights not
            if was_retrained:
                return f"was computed before {file.name} was trained again"
        return ""

    def is_of_other_code(self, path: Path, source: Source) -> bool:
        """Whether a table was computed by other code, or with other shipped weights, than are installed."""
        origin = self._of(path)
        return origin is not None and origin["code"] != _installed(source, self.record)
