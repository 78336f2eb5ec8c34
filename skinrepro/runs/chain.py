"""Run the numbered notebooks in order with papermill, skipping those that are finished and unchanged."""

import ast
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from skinrepro.data.catalogue import TEST_SETS
from skinrepro.runs.profiles import profile_named
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import PACKAGE, Stamp, at_home, bundled, fingerprint, read_json, stamp, write_json

_PATHS = (
    "data",
    *TEST_SETS,
    "sharper",
    "originals",
    "pairs",
    "repeats",
    "fine_tune_on",
    "zips",
)  # parameters that name inputs


def declared_parameters(notebook: Path) -> dict[str, Any]:
    """The literals in a notebook's `parameters` cell."""
    cells = [cell for cell in read_json(notebook)["cells"] if "parameters" in cell["metadata"].get("tags", [])]
    lines = [line for cell in cells for line in ast.parse("".join(cell["source"])).body]
    return {
        ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines if isinstance(line, ast.Assign)
    }


def _typed(name: str, value: Any, defaults: Mapping[str, Any]) -> Any:
    """papermill only warns of a misspelt name and passes "false" as true, so both are settled here."""
    if name not in defaults:
        raise UsageError(f"No notebook has a parameter {name!r}. They have: {', '.join(sorted(defaults))}.")
    kind = type(defaults[name])
    try:
        typed = {"true": True, "false": False}[str(value).lower()] if kind is bool else kind(value)
    except (KeyError, ValueError):
        raise UsageError(f"{name} is {value!r}; expected a value of type {kind.__name__}.") from None
    if typed and name in (*_PATHS, "out", "download_to"):
        typed = str(at_home(value).resolve())
        if name in _PATHS and not Path(str(typed)).exists():
            raise UsageError(f"{name} is {typed}, which does not exist.")
    return typed


def _stamps(*places: Path) -> list[Stamp]:
    files = (file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*"))))
    return [stamp(file) for file in files if file.is_file() and "__pycache__" not in file.parts]


def _inputs(parameters: Mapping[str, Any]) -> list:
    """Stamps of the files that the parameters name, and of the pictures that a table of pairs names."""
    from skinrepro.data.pairs import read_pairs

    places = [Path(parameters[name]) for name in (*_PATHS, "download_to") if parameters.get(name)]
    for table in filter(None, map(parameters.get, ("pairs", "repeats"))):
        shots = [shot for pair in read_pairs(Path(table)) for shot in (pair.before, pair.after)]
        places += [path for shot in shots for path in (shot.path, shot.mask) if path]
    return _stamps(*places)


def _products(out: Path) -> dict[str, list[int]]:
    """Stamps of the files that one notebook owns. Tables and charts are not such: the last one redraws them all."""
    places = (out / name for name in ("run.json", "results", "weights", "figures/pictures", "report.html"))
    return {Path(path).relative_to(out).as_posix(): [size, when] for path, size, when in _stamps(*places)}


@contextmanager
def _own_kernel() -> Iterator[None]:
    """Make "python3" mean this very interpreter, whatever kernels the user has registered."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, JUPYTER_PATH=folder):
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
        spec = {"argv": command, "display_name": "Python 3", "language": "python"}
        write_json(Path(folder) / "kernels" / "python3" / "kernel.json", spec)
        yield


def _execute(notebook: Path, out: Path, parameters: dict[str, Any]) -> None:
    import papermill

    executed = out / "notebooks" / notebook.name
    if executed.resolve() == notebook.resolve():
        raise UsageError(f"Running into {out} would overwrite the notebooks themselves. Choose another folder.")
    executed.parent.mkdir(parents=True, exist_ok=True)
    try:
        with _own_kernel():
            papermill.execute_notebook(
                notebook,
                executed,
                parameters,
                kernel_name="python3",
                progress_bar=False,
                stderr_file=sys.stderr,
                cwd=out,
            )
    except papermill.PapermillExecutionError as error:
        raise InputError(
            f"{notebook.name} failed in cell [{error.exec_count}]:\n\n{error.source}\n\n"
            f"{error.ename}: {error.evalue}\nThe whole traceback is in {executed}"
        ) from None


def default_folder(profile: str, data: str) -> Path:
    return Path("runs") / f"{profile}-{Path(data).resolve().name if data else 'phantoms'}"


def reproduce(
    parameters: Mapping[str, Any],
    notebooks: Path | None = None,
    until: str = "09",
    say: Callable[[str], None] = print,
) -> Path:
    """Run notebooks 00 to 09 into the folder `parameters["out"]`. Each gets the parameters that it declares."""
    chain = {path: declared_parameters(path) for path in sorted((notebooks or bundled("notebooks")).glob("0*.ipynb"))}
    if not chain:
        raise UsageError(
            f"{notebooks} holds no notebook named 0N_….ipynb. `skinrepro notebooks FOLDER` copies them out."
        )
    defaults = {name: value for declared in chain.values() for name, value in declared.items()}
    given = {name: _typed(name, value, defaults) for name, value in parameters.items()}
    profile_named(given.get("profile", "demo"))
    out = Path(given["out"])
    ledger_path = out / "finished.json"
    ledger = read_json(ledger_path) if ledger_path.exists() else {}
    finished, code = dict[str, Any](), _stamps(PACKAGE)
    chain = {path: declared for path, declared in chain.items() if path.name[:2] <= until.zfill(2)}
    for number, (notebook, declared) in enumerate(chain.items(), 1):
        own = {name: value for name, value in given.items() if name in declared}
        key = fingerprint(notebook.read_text(encoding="utf-8"), own, _inputs(own), code, finished)
        entry, before, label = (
            ledger.get(notebook.name),
            _products(out),
            f"[{number}/{len(chain)}] {notebook.stem}",
        )
        if entry and entry["key"] == key and all(before.get(name) == value for name, value in entry["wrote"].items()):
            say(f"{label}: unchanged, skipped")
        else:
            say(f"{label} …")
            started = time.monotonic()
            _execute(notebook, out, own)
            after = _products(out)
            kept = {name for name in (entry["wrote"] if entry else ()) if name.startswith("weights/")}
            entry = {
                "key": key,
                "wrote": {n: value for n, value in after.items() if before.get(n) != value or n in kept},
            }
            ledger[notebook.name] = entry
            write_json(ledger_path, ledger)
            say(f"{label}: done in {time.monotonic() - started:.0f} s")
        finished[notebook.name] = entry
    return out
