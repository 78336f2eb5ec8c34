"""Read the spacing of a ruler's ticks in a photograph.

The spectrum of small tiles suggests in which direction a ruler may run. The picture is then read along that
direction, line by line, for a long row of evenly spaced dark marks. What one tick stands for is never guessed.
"""

import math
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from scipy.signal import find_peaks

from skinrepro.change.frame import well_within
from skinrepro.imaging.decoding import Picture, read_reduced
from skinrepro.imaging.geometry import similarity, warp
from skinrepro.support.errors import UsageError

# Pixels are those of the copy that is searched.
SIDE = 1280  # fine ticks need more pixels than skin does
TILES_ACROSS = (5, 2)  # small tiles find fine ticks, and large ones hold enough of coarse ticks
DIRECTIONS = 3  # so many tiles of each size have their direction tried,
TURNS = (-1.5, 0, 1.5, 88.5, 90, 91.5)  # each with these corrections: a heavy base line shows as a period across it
EDGE_MARGIN_PX = 4  # turned, the picture's own edge becomes an even staircase
WIDEST_TICK = 0.016  # of the picture's longer side
TICK_CONTRAST = 0.035  # a tick takes at least this share of the light,
FAINTEST_TICK = 0.15  # and at least this share of what the strong marks on its line take

TICKS_NEEDED = 9
LINES_NEEDED = 3  # so many lines must cross the ticks,
CROSSINGS_NEEDED = 55  # with so many crossings in all,
SAME_SPACING = 0.02  # and agree on the spacing within this share
LEAST_SPACING_PX = 4.0  # finer ticks can't be told from the pixel grid
GAP_TOLERANCE = 0.2  # neighbouring gaps may differ by this share
MOST_SCATTER = 0.045  # of the spacing: ticks are engraved, and ridges of skin are never so even

# A ruler has ticks of several ranks. These catch a user who means another rank than the picture shows.
WIDEST_VIEW_MM = 100  # no dermatoscope sees more
NARROWEST_VIEW_MM = 6  # few see less, which is suspect if the ticks are
BLURRING_PX = 10  # so close that finer ones between them would have blurred away


@dataclass(frozen=True)
class Ruler:
    """A row of evenly spaced ticks.

    Attributes:
        ticks: How many were counted.
        spacing_px: From one to the next, in pixels of the full-size photograph.
        across: The photograph's longer side, in spacings.
    """

    ticks: int
    spacing_px: float
    across: float


def _thin_darkness(grey: np.ndarray, kernel_size: tuple[int, int]) -> np.ndarray:
    """The share of the light that things narrower than the kernel take."""
    without = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones(kernel_size[::-1], np.uint8))
    return (without - grey) / (without + np.float32(20))


def _directions(darkness: np.ndarray, side: int) -> list[tuple[np.ndarray, float]]:
    """The centres of the most periodic tiles, each with the direction of its period, in degrees."""
    window = cv2.createHanningWindow((side, side), cv2.CV_32F)
    down, across = np.meshgrid(np.fft.fftfreq(side), np.fft.rfftfreq(side), indexing="ij")
    cycles = (np.hypot(across, down) * side).round().astype(int)
    counts = np.bincount(cycles.ravel())

    padded = np.pad(darkness, side // 4)  # rulers often lie at the very edge
    found = []
    for top in range(0, padded.shape[0] - side + side // 4, side // 2):
        for left in range(0, padded.shape[1] - side + side // 4, side // 2):
            top_left = min(left, padded.shape[1] - side), min(top, padded.shape[0] - side)
            tile = padded[top_left[1] :, top_left[0] :][:side, :side]
            spectrum = np.abs(np.fft.rfft2((tile - tile.mean()) * window))
            # A hair or a ruler's base line gives a ray through the spectrum. Only a period gives peaks along it.
            rays = cv2.medianBlur(spectrum.astype(np.float32), 5)
            usual = (np.bincount(cycles.ravel(), spectrum.ravel()) / counts)[cycles]
            peaks = (spectrum - 1.5 * rays - 2 * usual) * (cycles >= 4) * np.sqrt(cycles)
            best = peaks.argmax()
            degrees = float(np.degrees(np.arctan2(down.flat[best], across.flat[best])))
            found.append((peaks.flat[best], np.array(top_left) + side // 4, degrees))
    found.sort(key=lambda entry: -entry[0])
    return [(centre, degrees) for _, centre, degrees in found[:DIRECTIONS]]


def _even_rows(line: np.ndarray) -> list[tuple[int, float]]:
    """The count and spacing of each row of evenly spaced peaks along a line."""
    strong_marks = float(np.sort(line)[-2 * TICKS_NEEDED])
    peaks, _ = find_peaks(line, prominence=max(TICK_CONTRAST, FAINTEST_TICK * strong_marks))
    if len(peaks) < TICKS_NEEDED:
        return []
    left, middle, right = line[peaks - 1], line[peaks], line[peaks + 1]
    places = peaks + (right - left) / (2 * (2 * middle - left - right) + 1e-6)
    gaps = np.diff(places)
    breaks = np.flatnonzero(np.abs(np.diff(gaps)) > GAP_TOLERANCE * gaps[1:]) + 1

    rows = []
    for start, end in zip([0, *breaks], [*breaks, len(gaps)], strict=True):
        ticks = places[start : end + 1]
        if len(ticks) < TICKS_NEEDED:
            continue
        numbers = np.arange(len(ticks))
        spacing, first = np.polyfit(numbers, ticks, 1)
        scatter = np.std(ticks - first - spacing * numbers)
        if spacing >= LEAST_SPACING_PX and scatter < MOST_SCATTER * spacing:
            rows.append((len(ticks), float(spacing)))
    return rows


def _confirmed_rows(strip: np.ndarray, inside: np.ndarray, tick_px: int) -> list[tuple[int, float]]:
    """The rows of ticks in a strip that several of its lines show. Skin makes an even row by chance, but only once."""
    lines = _thin_darkness(cv2.blur(strip, (1, 3)), (tick_px, 1)) * inside
    marked = lines[(lines > TICK_CONTRAST).sum(axis=1) >= TICKS_NEEDED]
    rows = [row for line in marked for row in _even_rows(line)]
    spacings = np.array([spacing for _, spacing in rows])
    confirmed = []
    for ticks, spacing in rows:
        lines_agreeing = np.sum(np.abs(spacings / spacing - 1) < SAME_SPACING)
        if lines_agreeing >= LINES_NEEDED and lines_agreeing * ticks >= CROSSINGS_NEEDED:
            confirmed.append((ticks, spacing))
    return confirmed


def read_ruler(picture: Picture) -> Ruler | None:
    """The finest row of ticks that is clear in a photograph; None if there is none."""
    image, full_size = read_reduced(picture, SIDE, at_least=SIDE * 2 // 3)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    side = max(grey.shape)
    tick_px = 2 * round(WIDEST_TICK * side / 2) + 3
    darkness = _thin_darkness(grey, (tick_px, tick_px))
    inside = well_within(np.ones(grey.shape, bool), EDGE_MARGIN_PX)

    rows = []
    for tiles in TILES_ACROSS:
        tile_px = min(side // tiles, *grey.shape)
        strip_size = 2 * side, tile_px
        for (centre, degrees), turn in product(_directions(darkness, tile_px), TURNS):
            to_strip = similarity(centre, np.array(strip_size) / 2, degrees=degrees + turn)
            strip = warp(grey, to_strip, strip_size, repeat_edge=True)
            rows += _confirmed_rows(strip, warp(inside, to_strip, strip_size), tick_px)
    if not rows:
        return None

    # Every fifth or tenth tick is longer, and makes a row of its own. Any other second spacing is a second pattern.
    finest = min(spacing for _, spacing in rows)
    ticks, spacing = max(row for row in rows if row[1] < (1 + GAP_TOLERANCE) * finest)
    multiples = np.array([other / spacing for _, other in rows])
    if np.abs(multiples / multiples.round() - 1).max() > GAP_TOLERANCE / 2:
        return None
    return Ruler(ticks, spacing * full_size[0] / grey.shape[1], across=side / spacing)


def scale_by_ruler(picture: Picture, name: str, tick_mm: float, given: float | None) -> tuple[float | None, str]:
    """A photograph's scale from its ruler, unless one is given.

    Args:
        picture: The photograph.
        name: What the remark calls it.
        tick_mm: The distance between the ruler's finest ticks.
        given: The user's own scale for it, which comes first.

    Returns:
        Millimetres per pixel, or None if no ruler is clear; and a remark by which a user can check the reading.
    """
    if not 0 < tick_mm < math.inf:
        raise UsageError(f"The ruler's ticks are {tick_mm} mm apart; expected a number above zero, such as 0.1.")
    if given:
        return given, ""
    ruler = read_ruler(picture)
    if ruler is None:
        return None, f"no ruler is clear in {name}, so it gave no scale"
    view_mm = ruler.across * tick_mm
    finer_ticks_blurred = view_mm < NARROWEST_VIEW_MM and ruler.spacing_px < BLURRING_PX
    if view_mm > WIDEST_VIEW_MM or finer_ticks_blurred:
        return None, (
            f"the ruler in {name} gave no scale: its ticks would make the picture {view_mm:.3g} mm wide. "
            "Give the distance between the finest ticks that the picture shows"
        )
    length_mm = (ruler.ticks - 1) * tick_mm
    return tick_mm / ruler.spacing_px, f"the ruler in {name} was read as {ruler.ticks} ticks over {length_mm:g} mm"
