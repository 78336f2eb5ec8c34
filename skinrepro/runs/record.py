"""run.json: what a run was made from."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from skinrepro.data.catalogue import title_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home, fingerprint, read_json, shown_path

Record = dict[str, Any]

FORMAT = 2  # format 1 has absolute paths, knows its images by their times, and splits a user's own in another way
SHIPPED = "shipped"  # the value of `weights` in a run that trains nothing


def read_run_record(folder: Path) -> Record:
    """The content of a run folder's run.json, of this format or an earlier one."""
    path = folder / "run.json"
    if not path.exists():
        raise InputError(f"{folder} holds no run yet. Run 01_data.ipynb first: it makes run.json.")
    try:
        record = read_json(path)
        is_newer = record["format"] > FORMAT
    except ValueError, KeyError, TypeError:
        raise InputError(f"{path} is not as this kit writes it. Restore it, or choose another folder.") from None
    if is_newer:
        raise InputError(f"{folder} has format {record['format']}; this release reads up to {FORMAT}. Upgrade the kit.")
    return record


def uses_shipped_weights(record: Record) -> bool:
    """Whether the run scores the weights that come with the kit, in place of training its own."""
    return record.get("weights") == SHIPPED


def caption(record: Record) -> str:
    """One line that says what a result was measured on. It goes on every table and figure."""
    networks = "shipped weights" if uses_shipped_weights(record) else f"{record['profile']} profile"
    text = f"{title_of(record['dataset'])}, {record['image_size']}; {networks}"
    if record["profile"] == "demo":
        text += ", too small to be a reproduction"
    return text


def training_key(record: Record) -> str:
    """A digest of all in a run that its weights depend on."""
    return fingerprint(record["profile"], record["fingerprint"], record["seed"])


def inputs_key(record: Record) -> str:
    """A digest of all in a run that its results depend on. Where the images lie is no part of it."""
    test_sets = {name: entry["fingerprint"] for name, entry in record.get("test_sets", {}).items()}
    return fingerprint(training_key(record), record["folds"], test_sets)


def stored_path(path: str | Path, base: Path) -> str:
    """The way from the folder `base` to a path, for a file that is kept there. It never names the home folder."""
    place = at_home(path).resolve()
    home = Path.home().resolve()
    if base.resolve().is_relative_to(home) or not place.is_relative_to(home):
        with suppress(ValueError):  # on Windows there is no way from one drive to another
            return Path(os.path.relpath(place, base.resolve())).as_posix()
    return shown_path(Path.home() / place.relative_to(home) if place.is_relative_to(home) else place)
