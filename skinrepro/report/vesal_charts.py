"""Charts on the networks of Vesal et al., each computed from result files alone."""

import numpy as np
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skinrepro.report.cells import reported
from skinrepro.report.style import COLOURS, panels
from skinrepro.report.vesal_tables import PAPERS_OVERLAP
from skinrepro.runs.results import Results

_NOT_LOSSES = ["fold", "images", "epoch", "seconds", "validation"]  # every other number in `training` is a loss
_LINES = cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS)  # there may be more networks than colours
_THRESHOLDS = np.arange(0.5, 0.96, 0.05)
_BOX_SCORES = {"JI": "whole frame", "JI_in_box": "scored inside the box", "JI_ellipse": "an ellipse in the box"}


def learning_curves(results: Results) -> Figure:
    """Each network's training loss and validation score by epoch, averaged over the folds."""
    figure, (losses, scores) = panels(1, 2, (4.8, 3.2))
    for line, (network, rows) in zip(_LINES(), results["training"].groupby("network"), strict=False):
        total_loss = rows.select_dtypes("number").drop(columns=_NOT_LOSSES).sum(axis="columns")
        by_epoch = rows.assign(loss=total_loss).groupby("epoch")
        look = {"marker": ".", "markersize": 5, "markevery": [-1], "linewidth": 1.2, **line}  # a dot on the last epoch
        losses.plot(by_epoch["loss"].mean(), **look)
        scores.plot(by_epoch["validation"].mean(), label=network, **look)

    losses.set(xlabel="epoch", ylabel="sum of the training losses", ylim=(0, None))
    scores.set(xlabel="epoch", ylabel="validation: box IoU, or JI (crops: true box)")
    for ax in (losses, scores):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(loc="outside right center")
    return figure


def detection_accuracy(results: Results) -> Figure:
    """The share of good boxes, against the overlap that counts as a hit."""
    figure, (ax,) = panels(size=(7, 3.2))
    rows = results["detections"]
    rows = rows[rows["dataset"] == results.record["dataset"]]
    for (detector, split), own in rows.groupby(["detector", "split"]):
        good_boxes = [(own["iou"] >= threshold).mean() for threshold in _THRESHOLDS]
        ax.plot(_THRESHOLDS, good_boxes, label=f"{detector}, {split}")
    ax.plot(PAPERS_OVERLAP, reported("vesal-detection", "test", "accuracy"), "k*", markersize=10, label="published")
    ax.set(xlabel="overlap threshold (IoU)", ylabel="share of boxes at or above it", ylim=(0, 1.03))
    figure.legend(loc="outside right center")
    return figure


def box_quality(results: Results) -> Figure:
    """Each crop-trained SkinNet's mean JI against the mean IoU of the boxes that it was given."""
    networks = results["box_study"].groupby("network")
    figure, axes = panels(1, networks.ngroups, (4.5, 3.4), sharey=True)
    published = reported("vesal-table-2", "Faster-RCNN+SkinNet", "JI")
    for ax, (network, rows) in zip(axes, networks, strict=True):
        means = rows.groupby("box", sort=False).mean(numeric_only=True)
        is_detected = means.index.str.startswith("detector")
        shaken = means[~is_detected]
        detected = means[is_detected]
        for colour, (column, label) in zip(COLOURS, _BOX_SCORES.items(), strict=False):
            ax.plot(shaken["iou"], shaken[column], "o-", color=colour, markersize=4, label=label)
            ax.plot(detected["iou"], detected[column], "D", color=colour, markerfacecolor="white")
        ax.plot([], [], "kD", markerfacecolor="white", label="the two detectors' boxes")  # only for the legend
        ax.axhline(published, color="k", linestyle=":", label="published")
        ax.set(title=network, xlabel="mean IoU of the given box with the true one")
    axes[0].set(ylabel="mean JI")
    axes[-1].legend(loc="lower right")
    return figure
