"""Trainings side by side, from one run or several: their learning curves in one chart, and a table of how they ended.

All scores here are on validation images, so that a setting can be chosen without a look at the test images.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skinrepro.learning.records import read_weights_record
from skinrepro.methods import variants_in
from skinrepro.report.cells import BLANK, number
from skinrepro.report.files import Output, table_files
from skinrepro.report.style import COLOURS, STYLE, Shown, as_text, captioned, markdown, panels, rendered
from skinrepro.runs import Run
from skinrepro.runs.origins import Origins
from skinrepro.support.errors import InputError
from skinrepro.support.files import distinct_names
from skinrepro.support.notebook import typed_path

_NOT_LOSSES = ["epoch", "seconds", "validation"]  # every other column of a history is a loss
_LINES = cycler(linestyle=["-", "--", ":", "-."]) * cycler(color=COLOURS)


def curves_chart(histories: Mapping[str, Mapping[str, pd.DataFrame]]) -> Figure:
    """For each network, a panel of training losses and one of validation scores, with a line for each training.

    Args:
        histories: By network and then by the line's label: a row for each epoch, as a weights file records them.
    """
    with matplotlib.rc_context(STYLE):
        figure, axes = panels(len(histories), 2, (4.4, 3.0))
        for (network, trainings), (losses, scores) in zip(histories.items(), axes.reshape(-1, 2), strict=True):
            for line, (label, history) in zip(_LINES(), trainings.items(), strict=False):
                total_loss = history.drop(columns=_NOT_LOSSES).sum(axis="columns")
                losses.plot(history["epoch"], total_loss, marker=".", **line)
                scores.plot(history["epoch"], history["validation"], marker=".", label=label, **line)
            losses.set(title=network, xlabel="epoch", ylabel="sum of the training losses", ylim=(0, None))
            scores.set(title=network, xlabel="epoch", ylabel="validation: box IoU, or JI")
            for ax in (losses, scores):
                ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            for text in scores.legend(scores.lines, list(trainings)).get_texts():
                text.set_parse_math(False)
    return figure


@dataclass(frozen=True)
class _Training:
    """One network or variant of one run, with its history averaged over the folds."""

    run: str
    name: str
    network: str
    folds: int
    settings: dict[str, Any]  # the schedule's among them
    history: pd.DataFrame


def _trainings_in(run: Run, label: str) -> list[_Training]:
    """Those that were finished on the run's present images: the profile's networks, then the variants."""
    origins = Origins(run.folder, run.record)
    trainings = []
    for name in [*run.profile.networks, *variants_in(run.folder)]:
        paths = sorted(run.folder.glob(f"weights/{name}-fold?.safetensors"))
        records = [read_weights_record(path) for path in paths if origins.weights_fit(path)]
        if not records:
            continue
        first = records[0]
        alike = [record for record in records if record["settings"] == first["settings"]]
        epochs = pd.concat(pd.DataFrame(record["history"]) for record in alike)
        settings = dict(first["settings"])
        settings |= settings.pop("schedule")
        network = first["about"].get("variant_of", name)
        history = epochs.groupby("epoch", as_index=False).mean()
        trainings.append(_Training(label, name, network, len(alike), settings, history))
    return trainings


def _table_rows(trainings: list[_Training]) -> list[dict[str, Any]]:
    """A row for each training of one network, with the settings in which they are not all alike."""
    first = trainings[0].settings
    differing = [name for name in first if any(one.settings.get(name) != first[name] for one in trainings)]
    rows = []
    for training in trainings:
        last = training.history.iloc[-1]
        settings = "; ".join(f"{name}={training.settings.get(name)}" for name in differing if name != "epochs")
        rows.append(
            {
                "network": training.network,
                "run": training.run,
                "name": training.name,
                "settings that differ": settings or BLANK,
                "epochs": len(training.history),
                "folds": training.folds,
                "minutes": number(last["seconds"] / 60, 1),
                "validation": number(last["validation"]),
            }
        )
    return rows


@dataclass(frozen=True)
class Trainings:
    """What `compare_runs` found. In a notebook it shows itself as the chart above the table.

    Attributes:
        table: A row for each training, with its validation score after the last epoch.
        figure: The learning curves.
        caption: What they were measured on.
    """

    table: pd.DataFrame
    figure: Figure
    caption: str

    def save(self, folder: str | Path) -> None:
        """Write trainings.csv, .md and .tex, and curves.png and .pdf."""
        folder = typed_path(folder)
        output = Output(folder)
        for name, content in table_files("trainings", self.table, self.caption).items():
            output.write(folder / name, content)
        for kind in ("png", "pdf"):
            output.write(folder / f"curves.{kind}", rendered(self.figure, kind))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        text = f"{markdown(self.table)}\n\n{as_text(self.caption)}"
        display(Shown("Trainings side by side", text, rendered(self.figure, "png")))


def _caption(runs: list[Run]) -> str:
    caption = " and ".join(dict.fromkeys(run.caption for run in runs))
    if len({run.record["fingerprint"] for run in runs}) > 1:
        caption += ". The runs' images may differ, and then their scores do not compare"
    return caption


def compare_runs(*folders: str | Path, networks: Sequence[str] = ()) -> Trainings:
    """Set the trainings of some runs side by side, or a run's variants beside its own networks.

    Args:
        folders: One run folder, or several.
        networks: Which of the profile's networks to show, with their variants. By default it is each one that was
            trained more than once, or all of them if none was.
    """
    places = [typed_path(folder) for folder in folders]
    runs = [Run.open(place) for place in places]
    by_network = defaultdict(list)
    for run, label in zip(runs, distinct_names(places), strict=True):
        for training in _trainings_in(run, label):
            by_network[training.network].append(training)

    repeated = [network for network, trainings in by_network.items() if len(trainings) > 1]
    chosen = list(networks or repeated or by_network)
    missing = [network for network in chosen if network not in by_network]
    if missing or not chosen:
        what = " or ".join(missing) or "any network"
        raise InputError(f"These runs hold no finished training of {what}. `skinrepro train` makes one.")

    rows = []
    histories = {}
    for network in chosen:
        rows += _table_rows(by_network[network])
        histories[network] = {f"{one.run}: {one.name}": one.history for one in by_network[network]}
    caption = _caption(runs)
    return Trainings(pd.DataFrame(rows), captioned(curves_chart(histories), caption), caption)
