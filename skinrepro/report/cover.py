"""The picture at the top of the README: both papers' methods at work on a phantom."""

import numpy as np

from skinrepro.change.growth import follow_up
from skinrepro.imaging.sizes import size_of
from skinrepro.methods import segment
from skinrepro.report.chapters.lesions import drawn_lesion
from skinrepro.report.chapters.masks import FOUND_BORDER
from skinrepro.report.chapters.networks import INPUT_SIZE, batch_of, shipped_detector
from skinrepro.report.chapters.plates import PINK, SKY, Pen, Plate, with_seams
from skinrepro.report.chapters.registration import draw_matches
from skinrepro.sp_sift.evolution import align
from skinrepro.superpixels.lf_slic import lf_slic

_PHANTOM = 3  # one on which all three methods work
_CLUTTER = ("bubbles", "hair", "vignette")
_GROWTH = 1.15
_DRAWN_MATCHES = 12


def cover() -> bytes:
    """The picture, as the content of a JPEG file. Everything in it is computed, with the shipped weights."""
    lesion = drawn_lesion(_PHANTOM, _CLUTTER)
    image = lesion.image
    plate = Plate("Find the lesion, outline it, and align two visits", lesion.name, [1, 1, 2])

    two_stage = plate.picture("Faster R-CNN + SkinNet", image, INPUT_SIZE)
    two_stage.boxes(shipped_detector()(batch_of(image))[:, :4], Pen("detected box", PINK))
    two_stage.border(segment(image, "two-stage"), FOUND_BORDER)

    steps = lf_slic(image)
    plate.picture("LF-SLIC", with_seams(image, steps.graph.labels)).border(steps.mask, FOUND_BORDER)

    after = follow_up(image, lesion.truth, _GROWTH, "one-sided").image
    matches = align(image, after).matches
    some_matches = matches[:: len(matches) // _DRAWN_MATCHES + 1]
    both = plate.picture("SP-SIFT, with a simulated second visit", np.hstack([image, after]))
    width, _ = size_of(image)
    draw_matches(both, some_matches, width, Pen("matching points", SKY, 1.1))
    return plate.shown().picture
