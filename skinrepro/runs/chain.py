"""Run the numbered notebooks in order, skipping those that are finished and unchanged."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from skinrepro.data.pairs import read_pairs
from skinrepro.runs.executing import execute
from skinrepro.runs.parameters import INPUTS, PAIR_TABLES, checked_value, declared_parameters
from skinrepro.runs.profiles import profile_named
from skinrepro.runs.record import inputs_key, read_run_record
from skinrepro.support.errors import UsageError
from skinrepro.support.files import PACKAGE, Stamp, bundled, fingerprint, read_json, stamp, write_json
from skinrepro.support.ownership import is_set_aside

Products = dict[str, Any]  # by path within the run: what changes when that file does
_OWNED = ("results", "weights", "figures/pictures", "report.html")  # not tables and charts: 09 redraws them all


def _files_in(*places: Path) -> list[Path]:
    files = []
    for place in places:
        files += [place] if place.is_file() else sorted(place.rglob("*"))
    return [file for file in files if file.is_file() and "__pycache__" not in file.parts]


def _input_stamps(parameters: Mapping[str, Any]) -> list[Stamp]:
    """Stamps of the files that the parameters name, and of the pictures that a table of pairs names."""
    places = [Path(parameters[name]) for name in (*INPUTS, "download_to") if parameters.get(name)]
    tables = [Path(parameters[name]) for name in PAIR_TABLES if parameters.get(name)]
    for table in tables:
        for pair in read_pairs(table):
            places += filter(None, (pair.before.path, pair.before.mask, pair.after.path, pair.after.mask))
    return [stamp(file) for file in _files_in(*places)]


def _products(out: Path) -> Products:
    """The present state of every file that belongs to one notebook."""
    products: Products = {}
    for file in _files_in(*(out / name for name in _OWNED)):
        if not is_set_aside(file):
            _, size, modified_ns = stamp(file)
            products[file.relative_to(out).as_posix()] = [size, modified_ns]
    if (out / "run.json").exists():  # training adds to this file, but never changes the inputs in it
        products["run.json"] = inputs_key(read_run_record(out))
    return products


def _written(before: Products, after: Products, earlier: Products) -> Products:
    """What a notebook has just written, with what it wrote on an earlier run and has now found good and reused."""
    reusable = {name for name in earlier if name.startswith("weights/") or name == "run.json"}
    return {name: state for name, state in after.items() if before.get(name) != state or name in reusable}


def default_folder(profile: str, data: str) -> Path:
    """runs/PROFILE-DATA."""
    data_name = Path(data).resolve().name if data else "phantoms"
    return Path("runs") / f"{profile}-{data_name}"


def reproduce(
    parameters: Mapping[str, Any],
    notebooks: Path | None = None,
    until: str = "09",
    say: Callable[[str], None] = print,
) -> Path:
    """Run notebooks 00 to 09, and return the run folder.

    A notebook is skipped if its source, its parameters, its input files, the kit's code and everything before it
    are unchanged, and what it wrote is still there.

    Args:
        parameters: Values by name, with the run folder as "out". Each notebook gets those that it declares.
        notebooks: A folder with the user's own copies. None means the kit's.
        until: The number of the last notebook to run.
        say: Is given a line as each notebook begins and ends.
    """
    sources = sorted((notebooks or bundled("notebooks")).glob("0*.ipynb"))
    if not sources:
        raise UsageError(
            f"{notebooks} holds no notebook named 0N_….ipynb. `skinrepro notebooks FOLDER` copies them out."
        )
    declared = {notebook: declared_parameters(notebook) for notebook in sources}
    defaults = {name: value for own in declared.values() for name, value in own.items()}
    given = {name: checked_value(name, value, defaults) for name, value in parameters.items()}
    profile_named(given.get("profile", "demo"))

    out = Path(given["out"])
    log_file = out / "finished.json"
    log = read_json(log_file) if log_file.exists() else {}
    code = [stamp(file) for file in _files_in(PACKAGE)]
    chain = [notebook for notebook in sources if notebook.name[:2] <= until.zfill(2)]
    finished: list[dict[str, Any]] = []
    for number, notebook in enumerate(chain, 1):
        label = f"[{number}/{len(chain)}] {notebook.stem}"
        own = {name: value for name, value in given.items() if name in declared[notebook]}
        key = fingerprint(notebook.read_text(encoding="utf-8"), own, _input_stamps(own), code, finished)
        entry = log.get(notebook.name, {"key": "", "wrote": {}})
        before = _products(out)
        is_still_there = all(before.get(name) == state for name, state in entry["wrote"].items())
        if entry["key"] == key and is_still_there:
            say(f"{label}: unchanged, skipped")
        else:
            say(f"{label} …")
            started = time.monotonic()
            execute(notebook, out, own)
            log[notebook.name] = {"key": key, "wrote": _written(before, _products(out), entry["wrote"])}
            write_json(log_file, log)
            say(f"{label}: done in {time.monotonic() - started:.0f} s")
        finished.append(log[notebook.name])
    return out
