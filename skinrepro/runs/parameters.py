"""The notebooks' parameters: which there are, and a user's values checked against them."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skinrepro.data.catalogue import TEST_SETS
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home, read_json

PAIR_TABLES = ("pairs", "repeats")
INPUTS = (
    "data",
    *TEST_SETS,
    "sharper",
    "sharper_training",
    "originals",
    *PAIR_TABLES,
    "fine_tune_on",
    "zips",
)  # paths that must exist
PATHS = (*INPUTS, "out", "download_to", "working_folder")
TRUTH_VALUES = {"true": True, "false": False}


def declared_parameters(notebook: Path) -> dict[str, Any]:
    """The literals in a notebook's `parameters` cell."""
    declared = {}
    for cell in read_json(notebook)["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            for statement in ast.parse("".join(cell["source"])).body:
                if isinstance(statement, ast.Assign):
                    declared[ast.unparse(statement.targets[0])] = ast.literal_eval(statement.value)
    return declared


def checked_value(name: str, value: Any, defaults: Mapping[str, Any]) -> Any:
    """A value in the type of its default, and a path in full.

    papermill only warns of a misspelt name, and passes "false" as true, so both are settled here.
    """
    if name not in defaults:
        raise UsageError(f"No notebook has a parameter {name!r}. They have: {', '.join(sorted(defaults))}.")
    kind = type(defaults[name])
    if kind is list and isinstance(value, str):
        value = [part for part in value.split(",") if part]
    try:
        typed = TRUTH_VALUES[str(value).lower()] if kind is bool else kind(value)
    except KeyError, TypeError, ValueError:
        raise UsageError(f"{name} is {value!r}; expected a value of type {kind.__name__}.") from None
    if not typed or name not in PATHS:
        return typed
    path = at_home(value).resolve()
    if name in INPUTS and not path.exists():
        raise UsageError(f"{name} is {value}, which does not exist.")
    return str(path)
