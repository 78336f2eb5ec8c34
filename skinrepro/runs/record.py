"""run.json: what a run was made from."""

from pathlib import Path
from typing import Any

from skinrepro.data.catalogue import title_of
from skinrepro.support.errors import InputError
from skinrepro.support.files import read_json

FORMAT = 1


def read_run_record(folder: Path) -> dict[str, Any]:
    if not (folder / "run.json").exists():
        raise InputError(f"{folder} holds no run yet. Run 01_data.ipynb first: it makes run.json.")
    record = read_json(folder / "run.json")
    if record["format"] > FORMAT:
        raise InputError(f"{folder} has format {record['format']}; this release reads {FORMAT}. Upgrade the kit.")
    return record


def caption(record: dict[str, Any]) -> str:
    """One line that says what a result was measured on. It goes on every table and figure."""
    text = f"{title_of(record['dataset'])}, {record['image_size']}; {record['profile']} profile"
    return text + (", too small to be a reproduction" if record["profile"] == "demo" else "")
