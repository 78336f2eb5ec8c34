"""Charts, each computed from result files alone."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skinrepro.report.cells import reported
from skinrepro.report.navarro_tables import precision_recall
from skinrepro.report.style import COLOURS, panels
from skinrepro.report.vesal_tables import classifier_accuracy
from skinrepro.runs.results import Results

_NOT_LOSSES = [
    "network",
    "fold",
    "input",
    "backbone",
    "images",
    "machine",
    "epoch",
    "seconds",
    "validation",
    "synthetic",
]


def learning_curves(results: Results) -> Figure:
    figure, (losses, scores) = panels(1, 2, (4.8, 3.2))
    for colour, (name, rows) in zip(COLOURS, results["training"].groupby("network"), strict=False):
        rows = rows.assign(loss=rows.drop(columns=_NOT_LOSSES, errors="ignore").sum(axis=1)).groupby("epoch")
        losses.plot(rows["loss"].mean(), color=colour, marker=".", markersize=3)
        scores.plot(rows["validation"].mean(), color=colour, marker=".", markersize=3, label=name)
    losses.set(xlabel="epoch", ylabel="sum of the training losses", ylim=(0, None))
    scores.set(xlabel="epoch", ylabel="validation: box IoU, or JI (crops: true box)")
    for ax in (losses, scores):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right center")
    return figure


def detection_accuracy(results: Results) -> Figure:
    figure, (boxes, classifier) = panels(1, 2, sharey=True)
    thresholds, rows = np.arange(0.5, 0.96, 0.05), results["detections"]
    for (name, split), own in rows[rows["dataset"] == results.record["dataset"]].groupby(["detector", "split"]):
        boxes.plot(thresholds, [(own["iou"] >= t).mean() for t in thresholds], label=f"{name}, {split}")
        classifier.plot(thresholds, [classifier_accuracy(own, t).mean() for t in thresholds])
    for ax, title in (
        (boxes, "Share of boxes at or above the threshold"),
        (classifier, "Accuracy of the lesion classifier"),
    ):
        ax.plot(0.9, reported("vesal-detection", "test", "accuracy"), "k*", markersize=10, label="published")
        ax.set(title=title, xlabel="overlap threshold (IoU)", ylim=(0, 1.03))
    figure.legend(*boxes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def box_quality(results: Results) -> Figure:
    figure, axes = panels(1, 2, (4.5, 3.4), sharey=True)
    for ax, (network, rows) in zip(axes, results["box_study"].groupby("network"), strict=True):
        means = rows.groupby("box", sort=False).mean(numeric_only=True)
        real = means.index.str.startswith("detector")
        lines = {
            "JI": "whole frame",
            "JI_in_box": "scored inside the box",
            "JI_ellipse": "an ellipse in the box",
        }
        for colour, (column, label) in zip(COLOURS, lines.items(), strict=False):
            ax.plot(means["iou"][~real], means[column][~real], "o-", color=colour, markersize=4, label=label)
            ax.plot(means["iou"][real], means[column][real], "D", color=colour, markerfacecolor="white")
        ax.plot([], [], "kD", markerfacecolor="white", label="the two detectors' boxes")
        ax.axhline(
            reported("vesal-table-2", "Faster-RCNN+SkinNet", "JI"),
            color="k",
            linestyle=":",
            label="published",
        )
        ax.set(title=network, xlabel="mean IoU of the given box with the true one")
    axes[0].set(ylabel="mean JI")
    axes[1].legend(loc="lower right")
    return figure


def jaccard_spread(results: Results) -> Figure:
    """As in the paper: the box is the mean ± one deviation, and the points are the images outside it."""
    figure, (ax,) = panels(size=(9, 3.6))
    scores = results.scores()
    order = scores.groupby("method")["JI"].mean().sort_values().index
    for x, method in enumerate(order):
        values = scores[scores["method"] == method]["JI"].to_numpy()
        mean, deviation = values.mean(), values.std()
        outside = values[np.abs(values - mean) > deviation]
        ax.bar(
            x,
            2 * deviation,
            0.6,
            mean - deviation,
            color=COLOURS[1 if "lf-slic" in method else 0],
            alpha=0.45,
        )
        ax.hlines(mean, x - 0.3, x + 0.3, "k")
        ax.plot(
            x + np.random.default_rng(0).uniform(-0.2, 0.2, len(outside)),
            outside,
            ".",
            color="#555",
            markersize=2,
        )
    ax.axhline(
        reported("navarro-table-1", "Proposed-1", "JI"),
        color="k",
        linestyle=":",
        label="LF-SLIC's published mean",
    )
    ax.set_xticks(range(len(order)), [name.replace("-t", "\n-t").replace("-r", "\n-r") for name in order])
    ax.set(ylabel="JI of each test image", ylim=(-0.02, 1.02))
    figure.legend(loc="outside upper right")
    return figure


def alpha_sweep(results: Results) -> Figure:
    figure, axes = panels(1, 2)
    for ax, metric in zip(axes, ("AC", "JI"), strict=True):
        for split, rows in results["alpha"].groupby("split"):
            ax.plot(rows.groupby("alpha")[metric].mean(), "o-", markersize=4, label=split)
        ax.axvline(reported("navarro-alpha", "chosen", "alpha"), color="k", linestyle=":", label="the paper's choice")
        ax.set(xlabel="significance level α", ylabel=f"mean {metric}", ylim=(0.3, 1))
    axes[0].legend(loc="lower left")
    return figure


def matching(results: Results) -> Figure:
    sets = list(precision_recall(results).groupby("images", sort=False))
    figure, axes = panels(len(sets), 2, (4.4, 2.6))
    for row, (images, rows) in zip(axes.reshape(-1, 2), sets, strict=True):
        for ax, metric in zip(row, ("precision", "recall"), strict=True):
            means = rows.groupby(["distortion", "features"], sort=False)[metric].mean().unstack(sort=False)
            for n, name in enumerate(means):
                ax.bar(np.arange(len(means)) + (n - 1) * 0.27, means[name], 0.25, label=name)
            ax.set_xticks(range(len(means)), means.index)
            ax.set(title=f"{metric.capitalize()}: {images}", ylim=(0, 1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
