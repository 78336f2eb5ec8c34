"""Plates of the shipped model's steps."""

import numpy as np

from skinrepro.compact.engine import Look
from skinrepro.compact.segmenter import chances_of
from skinrepro.compact.settings import DEFAULT, TIGHT
from skinrepro.imaging.sizes import size_of
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.plates import SKY, TRUE_BORDER, WHITE, YELLOW, Pen, Plate
from skinrepro.report.style import Shown


def habits(lesion: Lesion, loose: np.ndarray, true_tightness: float, loose_tightness: float) -> Shown:
    """The true mask beside a `loose` one (H, W), each under its tightness."""
    plate = Plate("Two habits of drawing", lesion.name, [1, 1])
    plate.picture(f"Tightness {true_tightness:.2f}", lesion.image).border(lesion.truth, TRUE_BORDER)
    plate.picture(f"Tightness {loose_tightness:.2f}", lesion.image).border(loose, Pen("with a margin", YELLOW))
    return plate.shown()


def chances(lesion: Lesion, look: Look) -> Shown:
    """The image, and the two maps of one look at it."""
    plate = Plate("The network's two maps", lesion.name, [1, 1, 1])
    frame = size_of(lesion.image)
    plate.picture("The image", lesion.image)
    plate.picture("For the default outline", chances_of(look.logits[DEFAULT]), frame)
    plate.picture("For the tight outline", chances_of(look.logits[TIGHT]), frame)
    plate.explain("surely lesion", WHITE)
    plate.explain("surely skin", "black")
    return plate.shown()


def outlines(lesion: Lesion, default: np.ndarray, tight: np.ndarray) -> Shown:
    """Both masks (H, W) beside the true border."""
    plate = Plate("The two outlines", lesion.name, [1, 1])
    for mask, pen in ((default, Pen("default", YELLOW)), (tight, Pen("tight", SKY))):
        picture = plate.picture(f"The method {pen.label}", lesion.image)
        picture.border(lesion.truth, TRUE_BORDER)
        picture.border(mask, pen)
    return plate.shown()
