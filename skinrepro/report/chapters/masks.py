"""Plates of images, masks and scores."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from skinrepro.imaging.masks import box_of
from skinrepro.imaging.scores import interval, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.plates import BLUE, GREY, ORANGE, SKY, TRUE_BORDER, WHITE, YELLOW, Pen, Plate
from skinrepro.report.style import Shown

FOUND_BORDER = Pen("border found", YELLOW)


def image_and_mask(lesion: Lesion) -> Shown:
    """The image, its true mask, and the border and box that follow from the mask."""
    plate = Plate("An image and its true mask", lesion.name, [1, 1, 1])
    plate.picture("the image", lesion.image)
    plate.picture("the mask", lesion.truth)
    plate.explain("lesion, in the mask", WHITE)
    both = plate.picture("its border and its box", lesion.image)
    both.border(lesion.truth, TRUE_BORDER)
    both.boxes(box_of(lesion.truth), Pen("true box", SKY))
    return plate.shown()


def errors(lesion: Lesion, mask: np.ndarray) -> Shown:
    """A mask (H, W) beside the truth, and the kinds of pixel that the scores count."""
    plate = Plate("A mask against the truth", lesion.name, [1, 1])
    borders = plate.picture("the two borders", lesion.image)
    borders.border(lesion.truth, TRUE_BORDER)
    borders.border(mask, FOUND_BORDER)
    kinds = plate.picture(f"JI {score(mask, lesion.truth)['JI']:.2f}", np.full_like(lesion.image, 240))
    kinds.tint(mask & lesion.truth, Pen("TP: in both", GREY))
    kinds.tint(mask & ~lesion.truth, Pen("FP: only found", ORANGE))
    kinds.tint(~mask & lesion.truth, Pen("FN: only true", BLUE))
    return plate.shown()


def borders(lesion: Lesion, masks: Mapping[str, np.ndarray]) -> Shown:
    """Several methods' masks (H, W), by name, each with its JI."""
    plate = Plate("One lesion, several methods", lesion.name, [1] * len(masks))
    for name, mask in masks.items():
        picture = plate.picture(f"{name}: JI {score(mask, lesion.truth)['JI']:.2f}", lesion.image)
        picture.border(lesion.truth, TRUE_BORDER)
        picture.border(mask, FOUND_BORDER)
    return plate.shown()


def resolutions(lesion: Lesion, copies: Sequence[np.ndarray]) -> Shown:
    """The image at the sizes of these smaller copies of its mask, with the JI of each copy, enlarged again."""
    plate = Plate("The same lesion in fewer pixels", lesion.name, [1] * len(copies))
    frame = size_of(lesion.image)
    for mask in copies:
        width, height = size_of(mask)
        jaccard = score(resize(mask, frame), lesion.truth)["JI"]
        picture = plate.picture(f"{width}×{height}: JI {jaccard:.3f}", resize(lesion.image, (width, height)), frame)
        picture.border(mask, Pen("border of the small mask", YELLOW, width=1.2))
    return plate.shown()


def lesion_sizes(shares: Sequence[float], source: str) -> Shown:
    """How much of their frames some lesions cover, each as a share from 0 to 1. `source` names the data."""
    percents = 100 * np.array(shares)
    plate = Plate("How large the lesions are", source, [1])
    ax = plate.chart("", "the lesion's share of the frame, %", "images")
    ax.hist(percents, bins=20, range=(0, 100), color=SKY, edgecolor="white", label="training images")
    ax.axvline(float(np.median(percents)), color="black", linestyle="dashed", label="median")
    return plate.shown()


def mean_and_claim(jaccards: pd.Series, claimed: float, source: str) -> Shown:
    """Each image's JI, and their mean with its interval beside a published mean. `source` names the data."""
    plate = Plate("The scores behind a mean", source, [1])
    ax = plate.chart("", "JI", "images")
    ax.hist(jaccards, bins=25, range=(0, 1), color="#cccccc", edgecolor="white", label="our scores")
    ax.axvspan(*interval(jaccards), color=SKY, alpha=0.6, label="95% interval")
    ax.axvline(jaccards.mean(), color=BLUE, label="our mean")
    ax.axvline(claimed, color="black", linestyle="dashed", label="published mean")
    return plate.shown()
