"""Run the numbered notebooks in order, skipping those that are finished and unchanged."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

from skinrepro.data.pairs import read_pairs
from skinrepro.methods import method_named, variants_in
from skinrepro.runs.executing import execute
from skinrepro.runs.parameters import INPUTS, PAIR_TABLES, checked_value, declared_parameters
from skinrepro.runs.profiles import profile_named
from skinrepro.runs.record import inputs_key, read_run_record
from skinrepro.runs.tables import FUNCTION_PART, OWN_METHODS_NOTEBOOK, VARIANT_PART
from skinrepro.support.errors import UsageError
from skinrepro.support.files import PACKAGE, Stamp, bundled, fingerprint, read_json, stamp, write_json
from skinrepro.support.importing import function_named
from skinrepro.support.ownership import is_set_aside

Products = dict[str, Any]  # by path within the run: what changes when that file does
_OWNED = ("results", "weights", "figures/pictures", "report.html")  # not tables and charts: 09 redraws them all
_REPORT = "09"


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


def _own_methods_notebook(notebooks: Path) -> Path:
    """The user's copy of the notebook that scores their methods, or else the kit's."""
    copy = notebooks / f"{OWN_METHODS_NOTEBOOK}.ipynb"
    return copy if copy.exists() else bundled("notebooks") / copy.name


def _functions_among(methods: list[Any], out: Path) -> list[str]:
    """Check each method, and return the user's functions. The kit's methods and the variants are always scored."""
    functions = []
    for method in methods:
        if not isinstance(method, str):
            raise UsageError(
                f"A notebook cannot be given {method!r}. Name it as module:function, or pass it to "
                "`skinrepro.experiments.own_methods.score_function`."
            )
        if ":" in method:
            function_named(method)
            functions.append(method)
        else:
            method_named(method, out)
    return functions


def _chain(chapters: list[Path], own_methods: Path, until: str, out: Path, functions: list[str]) -> list[Path]:
    """The notebooks to run. A user's functions and variants are scored just before the report."""
    chain = [notebook for notebook in chapters if notebook.name[:2] <= until.zfill(2)]
    before_report = [notebook for notebook in chain if notebook.name[:2] < _REPORT]
    report = chain[len(before_report) :]
    if functions or (report and variants_in(out)):
        return [*before_report, own_methods, *report]
    return chain


def _added_by_user(notebook: Path, out: Path, functions: list[str]) -> Any:
    """The state of what a notebook reads that no notebook before it has written."""
    if notebook.stem == OWN_METHODS_NOTEBOOK and functions:
        return uuid4().hex  # nothing is known of what a user's function reads, so it is always scored again
    if notebook.name[:2] < _REPORT:
        return None
    patterns = [f"weights/{variant}-fold*" for variant in variants_in(out)]
    if notebook.stem != OWN_METHODS_NOTEBOOK:
        patterns += [f"results/parts/segmentation/{start}*" for start in (FUNCTION_PART, VARIANT_PART)]
    return [stamp(path) for pattern in patterns for path in sorted(out.glob(pattern))]


def default_folder(profile: str, data: str, shipped_weights: bool = False) -> Path:
    """runs/PROFILE-DATA, or runs/shipped-PROFILE-DATA for a run on the shipped weights."""
    data_name = Path(data).resolve().name if data else "phantoms"
    prefix = "shipped-" if shipped_weights else ""
    return Path("runs") / f"{prefix}{profile}-{data_name}"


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
            "methods" lists functions of the user's as "module:function". Notebook 20 scores those, and any variants
            that were trained in the run, just before the report.
        notebooks: A folder with the user's own copies. None means the kit's.
        until: The number of the last notebook to run.
        say: Is given a line as each notebook begins and ends.
    """
    folder = notebooks or bundled("notebooks")
    chapters = sorted(folder.glob("0*.ipynb"))
    if not chapters:
        raise UsageError(
            f"{notebooks} holds no notebook named 0N_….ipynb. `skinrepro notebooks FOLDER` copies them out."
        )
    own_methods = _own_methods_notebook(folder)
    declared = {notebook: declared_parameters(notebook) for notebook in (*chapters, own_methods)}
    defaults = {name: value for own in declared.values() for name, value in own.items()}
    given = {name: checked_value(name, value, defaults) for name, value in parameters.items()}
    profile_named(given.get("profile", "demo"))

    out = Path(given["out"])
    functions = _functions_among(given.get("methods", []), out)
    if "methods" in given:
        given |= {"methods": functions, "working_folder": str(Path.cwd())}
    log_file = out / "finished.json"
    log = read_json(log_file) if log_file.exists() else {}
    code = [stamp(file) for file in _files_in(PACKAGE)]
    chain = _chain(chapters, own_methods, until, out, functions)
    finished: list[dict[str, Any]] = []
    for number, notebook in enumerate(chain, 1):
        label = f"[{number}/{len(chain)}] {notebook.stem}"
        own = {name: value for name, value in given.items() if name in declared[notebook]}
        inputs = _input_stamps(own), _added_by_user(notebook, out, functions)
        key = fingerprint(notebook.read_text(encoding="utf-8"), own, inputs, code, finished)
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
