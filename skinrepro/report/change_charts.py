"""The charts about change between visits."""

import numpy as np
from matplotlib.figure import Figure

from skinrepro.report.style import panels
from skinrepro.runs.results import Results


def growth(results: Results) -> Figure:
    figure, axes = panels(1, 2, (4.4, 3.3), sharey=True)
    for ax, (pipeline, rows) in zip(axes, results["growth"].groupby("pipeline"), strict=True):
        for n, (kind, own) in enumerate(rows.groupby("growth")):
            x = own["true_percent"] + (n - 1) * 3 + np.random.default_rng(n).uniform(-1, 1, len(own))
            ax.plot(x, own["percent"].clip(-50, 130), ".", markersize=4, alpha=0.7, label=kind)
        ax.hlines(rows.groupby("category")["true_percent"].median(), -7, 83, "k", linestyles=":", linewidth=0.8)
        ax.set(title=pipeline, xlabel="simulated growth in diameter, % (spread sideways)")
    axes[0].set(ylabel="reported, % (clipped to −50 and 130)")
    axes[1].legend(loc="lower right")
    return figure
