"""The charts about change between visits."""

import numpy as np
from matplotlib.figure import Figure

from skinrepro.change.result import CHANGED, NO_CHANGE_SEEN
from skinrepro.experiments.painted import CLEARLY_VISIBLE, STRENGTHS
from skinrepro.report.style import panels
from skinrepro.runs.results import Results

_LOWEST, _HIGHEST = -50, 130  # per cent: wilder values are drawn at these
_KIND_OFFSET = 3  # per cent: the kinds of growth stand side by side
_MARKERS = "os^vD<>x"


def growth(results: Results) -> Figure:
    """Reported against simulated growth, in one panel for each pipeline."""
    pipelines = results["growth"].groupby("pipeline")
    figure, axes = panels(1, len(pipelines), (4.4, 3.3), sharey=True)
    for ax, (pipeline, rows) in zip(axes, pipelines, strict=True):
        for place, (kind, own) in enumerate(rows.groupby("growth")):
            jitter = np.random.default_rng(place).uniform(-1, 1, len(own))
            x = own["true_percent"] + (place - 1) * _KIND_OFFSET + jitter
            ax.plot(x, own["percent"].clip(_LOWEST, _HIGHEST), ".", markersize=4, alpha=0.7, label=kind)
        truths = rows.groupby("category")["true_percent"].median()
        ax.hlines(truths, -7, 83, "k", linestyles=":", linewidth=0.8)
        ax.set(title=pipeline, xlabel="simulated growth in diameter, % (spread sideways)")
    axes[0].set(ylabel=f"reported, % (clipped to −{-_LOWEST} and {_HIGHEST})")
    axes[-1].legend(loc="lower right")
    return figure


def detection(results: Results) -> Figure:
    """How often a painted change was found, and how often denied, against its strength."""
    rows = results["painted"]
    rows = rows[rows["registered"]]
    half = "held out" if (rows["half"] == "held out").any() else "tuning"
    rows = rows[rows["half"] == half]

    figure, axes = panels(1, 2, (4.4, 3.3), sharey=True)
    for ax, finding in zip(axes, (CHANGED, NO_CHANGE_SEEN), strict=True):
        for marker, (kind, own) in zip(_MARKERS, rows.groupby("kind"), strict=False):
            share = (own["finding"] == finding).groupby(own["strength"]).mean()
            ax.plot(share.index, 100 * share, marker=marker, markersize=4, linewidth=1, label=kind)
        ax.axvline(CLEARLY_VISIBLE, color="k", linestyle=":", linewidth=0.8)
        ax.set(title=f'called "{finding}"', xlabel="strength of the painted change", xticks=STRENGTHS, ylim=(-4, 104))
    axes[0].set(ylabel=f"% of registered pairs ({half})")
    axes[1].legend(loc="upper right", fontsize=8)
    return figure
