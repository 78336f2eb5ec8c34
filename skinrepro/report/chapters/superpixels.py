"""Plates of LF-SLIC's steps. Points, labels and masks are at its working size."""

from collections.abc import Sequence

import numpy as np

from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import size_of
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.masks import FOUND_BORDER
from skinrepro.report.chapters.plates import (
    BLUE,
    ORANGE,
    PINK,
    SKY,
    TRUE_BORDER,
    WHITE,
    YELLOW,
    Pen,
    Plate,
    with_seams,
)
from skinrepro.report.style import Shown
from skinrepro.superpixels.graph import Graph
from skinrepro.superpixels.labelling import LESION

_REGION_COLOURS = (SKY, YELLOW, BLUE, PINK, "#009e73", ORANGE, "#7f3fbf", WHITE)
_ROUNDS_SHOWN = 4


def seeds(lesion: Lesion, anchors: np.ndarray, places: np.ndarray, labels: np.ndarray) -> Shown:
    """SIFT points (A, 2), the seeds (S, 2) that were drawn around them, and the superpixels (h, w) that grew."""
    frame = size_of(labels)
    plate = Plate("From SIFT points to superpixels", lesion.name, [1, 1, 1])
    plate.picture(f"{len(anchors)} SIFT points", lesion.image, frame).dots(anchors, Pen("SIFT point", SKY))
    plate.picture(f"{len(places)} seeds", lesion.image, frame).dots(places, Pen("seed", YELLOW, 1.4))
    plate.picture(f"{labels.max() + 1} superpixels", with_seams(lesion.image, labels))
    plate.explain("edge of a superpixel", WHITE)
    return plate.shown()


def skin_regions(lesion: Lesion, graph: Graph, regions: np.ndarray) -> Shown:
    """The superpixels in their mean colours, and the region (J,) of each that is skin."""
    flat = graph.colours.astype(np.uint8)[graph.labels]
    count = regions.max() + 1
    plate = Plate("Mean shift groups the skin at the frame", lesion.name, [1, 1])
    plate.picture("each superpixel in its mean colour", flat)
    grouped = plate.picture(f"regions: {count}", with_seams(lesion.image, graph.labels))
    for region in range(count):
        colour = _REGION_COLOURS[region % len(_REGION_COLOURS)]
        grouped.tint((regions == region)[graph.labels], Pen("skin regions, a colour for each", colour))
    plate.explain("skin regions, a colour for each", _REGION_COLOURS[0])
    return plate.shown()


def grubbs_test(lesion: Lesion, graph: Graph, members: np.ndarray, g: np.ndarray, bound: float) -> Shown:
    """One region's verdict on its neighbours.

    Args:
        lesion: The image.
        graph: Its J superpixels.
        members: Which of them (J,) make up the region.
        g: The statistic G (J,) of each superpixel against that region.
        bound: The largest G that passes.
    """
    inner, outer = graph.edges.T
    neighbours = np.isin(np.arange(len(g)), outer[members[inner]]) & ~graph.on_border
    groups = {
        Pen("the region", SKY): members,
        Pen("neighbour that passes", BLUE): neighbours & (g <= bound),
        Pen("neighbour that is an outlier", ORANGE): neighbours & (g > bound),
    }
    plate = Plate("Grubbs' test at one region's edge", lesion.name, [1, 1])
    picture = plate.picture("the largest region and its neighbours", with_seams(lesion.image, graph.labels))
    ax = plate.chart("every superpixel against that region", "mean of red, green and blue", "G")
    brightness = graph.colours.mean(axis=1)
    ax.scatter(brightness, g, s=10, color="#bbbbbb", label="other superpixel")
    for pen, chosen in groups.items():
        picture.tint(chosen[graph.labels], pen)
        ax.scatter(brightness[chosen], g[chosen], s=22, color=pen.colour, edgecolor="black", linewidth=0.5)
    ax.axhline(bound, color="black", linestyle="dashed", linewidth=1, label="the bound")
    ax.set_yscale("symlog", linthresh=1)
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter("{x:g}")
    return plate.shown()


def labelling_rounds(lesion: Lesion, graph: Graph, rounds: Sequence[np.ndarray]) -> Shown:
    """The skin in a few of the rounds that `label_rounds` returned, from the first to the last."""
    last = len(rounds) - 1
    plate = Plate("The skin grows inwards", lesion.name, [1] * _ROUNDS_SHOWN)
    for number in np.linspace(0, last, _ROUNDS_SHOWN).round().astype(int):
        picture = plate.picture(f"round {number} of {last}", with_seams(lesion.image, graph.labels))
        picture.tint((rounds[number] != LESION)[graph.labels], Pen("labelled as skin", SKY))
    return plate.shown()


def artifacts(lesion: Lesion, lines: np.ndarray, rings: np.ndarray, labels: np.ndarray) -> Shown:
    """The masks (h, w) of the Hough transform's lines and rings, and the superpixels that they make skin."""
    plate = Plate("The Hough transform finds hairs and bubbles", lesion.name, [1, 1, 1])
    plate.picture("the image", lesion.image)
    votes = plate.picture("the shapes with enough votes", lesion.image)
    votes.tint(grow(lines, 1), Pen("line", YELLOW))
    votes.tint(grow(rings, 1), Pen("circle or ellipse", BLUE))
    touched = np.isin(labels, labels[lines | rings])
    plate.picture("their superpixels", with_seams(lesion.image, labels)).tint(touched, Pen("made skin", SKY))
    return plate.shown()


def lesion_left(lesion: Lesion, left: np.ndarray, mask: np.ndarray) -> Shown:
    """The pixels (h, w) that the labelling left as lesion, and the final mask (h, w)."""
    plate = Plate("What is left is the lesion", lesion.name, [1, 1])
    plate.picture("after the last round", lesion.image).tint(left, Pen("never taken for skin", ORANGE))
    final = plate.picture("without artifacts, in one piece", lesion.image)
    final.border(lesion.truth, TRUE_BORDER)
    final.border(mask, FOUND_BORDER)
    return plate.shown()
