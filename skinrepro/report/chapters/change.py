"""Plates of `compare`'s steps."""

import numpy as np

from skinrepro.batch.comparing.pictures import LEGEND, change_picture
from skinrepro.change.evidence import Evidence
from skinrepro.change.rays import RAYS
from skinrepro.change.registration import Fit
from skinrepro.change.visit import Visit
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.plates import BLUE, ORANGE, SKY, YELLOW, Pen, Plate
from skinrepro.report.style import Shown


def patches(lesion: Lesion, before: Visit, after: Visit, fit: Fit) -> Shown:
    """Where each patch lies in the two visits, and whether the fit to the skin uses it."""
    plate = Plate("Registering on the skin", lesion.name, [1, 1])
    for title, visit, places in (("First visit", before, fit.patches.before), ("Second", after, fit.patches.after)):
        picture = plate.picture(title, visit.image)
        picture.dots(places[fit.agree], Pen("skin that agrees with the fit", SKY, 1.4))
        picture.dots(places[~fit.agree], Pen("lesion, or not found", YELLOW, 1.4))
    return plate.shown()


def change_map(lesion: Lesion, evidence: Evidence) -> Shown:
    """The aligned visits, and what became darker or paler."""
    plate = Plate("The change map", lesion.name, [1, 1, 1], shape=0.85)
    plate.picture("First visit", evidence.frame.images[0])
    plate.picture("Second, aligned", evidence.frame.images[1])
    if evidence.appearance:
        plate.picture("Beyond ±1", change_picture(evidence.frame, evidence.appearance.change_map))
    for word in ("darker", "paler"):
        plate.explain(word, f"#{bytes(LEGEND[word]).hex()}")
    return plate.shown()


def radii(lesion: Lesion, evidence: Evidence) -> Shown:
    """Both borders as they were measured, on the second visit and along the rays."""
    plate = Plate("The border's move", lesion.name, [1, 1.6], shape=1)
    picture = plate.picture("Second visit, aligned", evidence.frame.images[1])
    chart = plate.chart("The radius on each ray", "direction, degrees", "pixels")
    border = evidence.border
    if border:
        degrees = 360 * np.arange(RAYS) / RAYS
        for visit, pen in enumerate((Pen("first visit", BLUE), Pen("second visit", ORANGE))):
            picture.border(border.mask(visit), pen)
            chart.plot(degrees, np.where(border.seen, border.radii[visit], np.nan), color=pen.colour)
    return plate.shown()
