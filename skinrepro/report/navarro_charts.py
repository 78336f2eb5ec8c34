"""The charts of Navarro et al. on segmentation and matching, each computed from result files alone."""

import numpy as np
from matplotlib.figure import Figure

from skinrepro.methods import methods_of
from skinrepro.report.cells import reported
from skinrepro.report.navarro_tables import precision_recall
from skinrepro.report.style import COLOURS, panels
from skinrepro.runs.results import Results

_BOX_WIDTH = 0.6  # as a share of the distance between two methods
_SCATTER = 0.2  # points are spread this far sideways, so that they hide each other less
_GROUP_WIDTH = 0.81  # of the bars of one distortion, as a share of the distance between two distortions


def jaccard_spread(results: Results) -> Figure:
    """Fig. 6: for each method, a box of the mean JI ± one deviation, and a point for each image outside it."""
    figure, (ax,) = panels(size=(9, 3.6))
    scores = results.scores()
    order = scores.groupby("method")["JI"].mean().sort_values().index
    this_papers = [method.name for method in methods_of("navarro")]
    for x, method in enumerate(order):
        values = scores[scores["method"] == method]["JI"].to_numpy()
        mean = values.mean()
        deviation = values.std()
        colour = COLOURS[1] if method in this_papers else COLOURS[0]
        ax.bar(x, height=2 * deviation, width=_BOX_WIDTH, bottom=mean - deviation, color=colour, alpha=0.45)
        ax.hlines(mean, x - _BOX_WIDTH / 2, x + _BOX_WIDTH / 2, "k")

        outside = values[np.abs(values - mean) > deviation]
        sideways = np.random.default_rng(0).uniform(-_SCATTER, _SCATTER, len(outside))
        ax.plot(x + sideways, outside, ".", color="#555", markersize=2)

    published = reported("navarro-table-1", "Proposed-1", "JI")
    ax.axhline(published, color="k", linestyle=":", label="LF-SLIC's published mean")
    for label, colour in (("LF-SLIC and our variant", COLOURS[1]), ("other methods", COLOURS[0])):
        ax.fill([], [], color=colour, alpha=0.45, label=label)  # only for the legend
    ax.set_xticks(range(len(order)), list(order), rotation=30, ha="right", rotation_mode="anchor", parse_math=False)
    ax.set(ylabel="JI of each test image", ylim=(-0.02, 1.02))
    figure.legend(loc="outside upper right", ncols=3)
    return figure


def alpha_sweep(results: Results) -> Figure:
    """The tuning of section IV-A: accuracy and JI against the significance level of Grubbs' test."""
    figure, axes = panels(1, 2)
    chosen = reported("navarro-alpha", "chosen", "alpha")
    for ax, metric in zip(axes, ("AC", "JI"), strict=True):
        for split, rows in results["alpha"].groupby("split"):
            ax.plot(rows.groupby("alpha")[metric].mean(), "o-", markersize=4, label=split)
        ax.axvline(chosen, color="k", linestyle=":", label="the paper's choice")
        ax.set(xlabel="significance level α", ylabel=f"mean {metric}", ylim=(0.3, 1))
    axes[0].legend(loc="lower left")
    return figure


def matching(results: Results) -> Figure:
    """Fig. 8: the precision and recall of each kind of feature under each distortion, for each set of images."""
    sets = precision_recall(results).groupby("images", sort=False)
    figure, axes = panels(sets.ngroups, 2, (4.4, 2.6))
    for pair_of_axes, (images, rows) in zip(axes.reshape(-1, 2), sets, strict=True):
        for ax, metric in zip(pair_of_axes, ("precision", "recall"), strict=True):
            means = rows.groupby(["distortion", "features"], sort=False)[metric].mean().unstack(sort=False)
            places = np.arange(len(means))
            step = _GROUP_WIDTH / len(means.columns)
            for n, features in enumerate(means.columns):
                offset = (n - (len(means.columns) - 1) / 2) * step
                ax.bar(places + offset, means[features], width=0.9 * step, label=features)
            ax.set_xticks(places, means.index)
            ax.set(title=f"{metric.capitalize()}: {images}", ylim=(0, 1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
