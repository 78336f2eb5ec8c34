"""`skinrepro train` in Python: one network, or a variant of it, in a run that is started if need be."""

import math
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pandas as pd

from skinrepro.experiments.training import curves, train_folds
from skinrepro.learning.training import Watcher
from skinrepro.runs import Run
from skinrepro.runs.profiles import profile_named
from skinrepro.runs.record import read_run_record
from skinrepro.runs.variants import Variant
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.notebook import hint, in_notebook, typed_path
from skinrepro.workbench.watchers import LiveCurves, TensorBoardLog

DEFAULT_PROFILE = "cpu"  # the smallest that trains on all the images


def profile_for(out: Path, data: str | Path, profile: str) -> str:
    """The profile to train with: the one that is asked for, or else the run's own, or else the default."""
    if (out / "run.json").exists():
        return profile or read_run_record(out)["profile"]
    if not data and not profile:
        how = hint(notebook='`data`, or profile="demo"', otherwise="--data FOLDER, or --profile demo")
        raise UsageError(f"{out} holds no run yet. To start one, give {how} for phantoms.")
    return profile or DEFAULT_PROFILE


def train(
    network: str,
    out: str | Path,
    data: str | Path = "",
    changes: Mapping[str, Any] | None = None,
    name: str = "",
    *,
    profile: str = "",
    epochs: int = 0,
    tensorboard: bool = False,
    deadline: float = math.inf,
) -> pd.DataFrame:
    """Train a network in each of a run's folds, resuming or reusing what is there. A notebook shows live curves.

    With `changes` or a `name` it is a variant, which leaves the run's own network alone. The variant is then a
    method: `skinrepro.segment(image, name, weights=out)` runs it, and the run's report scores it.

    Args:
        network: Such as "detector", "skinnet-crops" or "compact".
        out: The run folder. If it holds no run, one is started.
        data: A dataset's folder. A run that is already there needs none.
        changes: New values by setting, such as {"learning_rate": 1e-4, "size": (128, 96)}.
        name: What to call the variant. By default, that is made of the network and the changes.
        profile: Of a new run: "demo", "cpu" (the default), "gpu" or "paper". Without `data`, it trains on phantoms.
        epochs: 0 keeps the profile's number.
        tensorboard: Also write the curves into the run's `tensorboard/` folder.
        deadline: When to store a checkpoint and raise `TimeIsUp`, on the clock of `time.monotonic`.

    Returns:
        A row for each fold and epoch, with the losses and the validation score.
    """
    out = typed_path(out)
    profile = profile_for(out, data, profile)
    sizes = profile_named(profile)
    variant = Variant.checked(sizes, network, changes or {}, name) if changes or name else None
    sizes.settings_of(network, epochs)  # refuses a wrong name or number before anything is written

    with ExitStack() as open_logs:
        watchers: list[Watcher] = []
        if tensorboard:
            watchers.append(open_logs.enter_context(closing(TensorBoardLog(out / "tensorboard"))))
        run = Run.open_or_start(out, profile, data)
        if in_notebook():
            watchers.append(LiveCurves(network, run.caption))
        try:
            paths = train_folds(run, network, epochs, deadline, watchers, variant)
        except (RuntimeError, ValueError, IndexError, ZeroDivisionError) as error:
            if variant is None or isinstance(error, InputError):
                raise
            raise InputError(
                f"{network} cannot be trained with {variant.changes} ({type(error).__name__}: {error}). "
                "Choose values nearer to the profile's."
            ) from error

    trained = variant.name if variant else network
    rows = curves(trained, paths)
    run.write("training", rows, part=trained)
    return rows
