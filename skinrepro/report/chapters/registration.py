"""Plates of SP-SIFT's steps, and of the paper's measurement of change."""

import cv2
import numpy as np
from scipy import ndimage

from skinrepro.imaging.geometry import apply, diameter, values_at, warp
from skinrepro.imaging.masks import grow
from skinrepro.imaging.sizes import size_of
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.plates import ORANGE, SKY, WHITE, YELLOW, Pen, Picture, Plate, with_seams
from skinrepro.report.style import Shown
from skinrepro.sp_sift.descriptor import BINS, GRID
from skinrepro.sp_sift.evolution import Alignment, Evolution
from skinrepro.sp_sift.features import CONTRAST
from skinrepro.sp_sift.matching import Judged
from skinrepro.superpixels.seeds import sift_points

_CELL_SIZES = 1.5  # a descriptor's cell is so many times OpenCV's `size` of the point
_LEGIBLE_SIZE_PX = 6.0  # a smaller point's window is too small to look into
_DRAWN_MATCHES = 30  # more lines would hide the images
_GRID_LINES = 5
_FIRST = Pen("first visit", SKY)
_SECOND = Pen("second visit", YELLOW)


def point_at_border(lesion: Lesion) -> cv2.KeyPoint:
    """The SIFT point nearest the true border, among those of a legible size. In a blank image it is the middle."""
    points = [point for point in sift_points(lesion.image, CONTRAST) if point.size >= _LEGIBLE_SIZE_PX]
    if not points:
        width, height = size_of(lesion.image)
        return cv2.KeyPoint(width / 2, height / 2, _LEGIBLE_SIZE_PX, angle=0)
    on_border = lesion.truth & ~grow(lesion.truth, -1)
    distances = values_at(ndimage.distance_transform_edt(~on_border), np.array([point.pt for point in points]))
    return points[distances.argmin()]


def _grid(ticks_x: np.ndarray, ticks_y: np.ndarray) -> np.ndarray:
    """The lines (L, 2, 2) of a grid, each from one end to the other."""
    down = [[(x, ticks_y[0]), (x, ticks_y[-1])] for x in ticks_x]
    across = [[(ticks_x[0], y), (ticks_x[-1], y)] for y in ticks_y]
    return np.array(down + across)


def _rays(descriptor: np.ndarray) -> np.ndarray:
    """A line (128, 2, 2) for each entry, from its cell's middle along its direction. The unit is a cell's width."""
    histograms = descriptor.reshape(GRID, GRID, BINS) / max(descriptor.max(), 1e-6)
    rays = []
    for (row, column, direction), strength in np.ndenumerate(histograms):
        angle = 2 * np.pi * direction / BINS
        middle = np.array([column, row]) + 0.5 - GRID / 2
        rays.append([middle, middle + 0.5 * strength * np.array([np.cos(angle), -np.sin(angle)])])
    return np.array(rays)


def _window(picture: Picture, point: cv2.KeyPoint, descriptor: np.ndarray) -> None:
    """Zoom in on a point, and draw its cells and its descriptor as they lie on the image."""
    cell_px = _CELL_SIZES * point.size
    angle = np.radians(point.angle)
    cells_to_image = cell_px * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    ticks = np.arange(GRID + 1) - GRID / 2
    picture.lines(_grid(ticks, ticks) @ cells_to_image + point.pt, Pen("the 4×4 cells", WHITE, 0.8))
    picture.lines(_rays(descriptor) @ cells_to_image + point.pt, Pen("sum of gradients", YELLOW, 1.5))
    x, y = point.pt
    reach_px = 0.72 * GRID * cell_px  # holds the window's corners at any angle
    picture.ax.set(xlim=(x - reach_px, x + reach_px), ylim=(y + reach_px, y - reach_px))


def descriptors(lesion: Lesion, point: cv2.KeyPoint, labels: np.ndarray, plain: np.ndarray, own: np.ndarray) -> Shown:
    """A point among the superpixels (H, W), with its descriptors (1, 128): SIFT's `plain` one and SP-SIFT's `own`."""
    plate = Plate("One point, described in two ways", lesion.name, [1, 1, 1], shape=1.0)
    plate.picture("the superpixels", with_seams(lesion.image, labels)).dots(point.pt, Pen("the point", SKY, 2.5))
    _window(plate.picture("SIFT", lesion.image), point, plain)
    masked = plate.picture("SP-SIFT", lesion.image)
    masked.tint(labels != values_at(labels, np.array([point.pt])), Pen("other superpixels", "#333333"))
    _window(masked, point, own)
    return plate.shown()


def draw_matches(picture: Picture, matches: np.ndarray, width_px: int, pen: Pen) -> None:
    """Matches (M, 2, 2) as lines between two images that stand side by side, of which the first is this wide."""
    picture.lines(matches + np.array([[0, 0], [width_px, 0]]), pen)


def matches(lesion: Lesion, after: np.ndarray, judged: Judged) -> Shown:
    """Both visits side by side, with a sample of the matches between them."""
    step = len(judged.points) // _DRAWN_MATCHES + 1
    points = judged.points[::step]
    correct = judged.correct[::step]
    width, _ = size_of(lesion.image)

    plate = Plate("Matches between two visits", lesion.name, [1])
    title = f"the first visit and the simulated second, with a sample of the {len(judged.points)} matches"
    both = plate.picture(title, np.hstack([lesion.image, after]))
    draw_matches(both, points[~correct], width, Pen("misses the camera's move", ORANGE, 0.9))
    draw_matches(both, points[correct], width, Pen("follows it", SKY, 1.3))
    return plate.shown()


def homography(lesion: Lesion, after: np.ndarray, alignment: Alignment, camera: np.ndarray) -> Shown:
    """A grid on the first visit, and where the fitted homography and the camera's true move (3, 3) take it."""
    width, height = size_of(lesion.image)
    shares = np.linspace(0.2, 0.8, _GRID_LINES)
    grid = _grid(shares * width, shares * height)
    fitted = alignment.before_to_after
    inlier = Pen("match that RANSAC kept", SKY, 1.6)
    true_grid = Pen("grid, moved with the camera", WHITE, 0.9, "dashed")

    plate = Plate("The homography", lesion.name, [1, 1, 1])
    first = plate.picture("first visit", lesion.image)
    first.lines(grid, true_grid)
    first.dots(alignment.matches[:, 0], inlier)
    second = plate.picture("second visit", after)
    if fitted is None:
        plate.picture("no homography was found", np.zeros_like(after))
    else:
        second.lines(apply(fitted, grid), Pen("grid, moved by the fit", YELLOW, 1.8))
        plate.picture("second visit, moved back", warp(after, np.linalg.inv(fitted), (width, height)))
    second.lines(apply(camera, grid), true_grid)
    return plate.shown()


def diameters(lesion: Lesion, grown: np.ndarray, result: Evolution) -> Shown:
    """Both visits' borders in the first one's frame: the true ones, of which `grown` is the second, and those found."""
    pairs = {"true": (lesion.truth, grown), "measured": (result.before_mask, result.aligned_mask)}
    plate = Plate("The change in diameter", lesion.name, [1, 1])
    for name, (first, second) in pairs.items():
        if second is None:
            plate.picture("the visits could not be aligned", lesion.image)
            continue
        picture = plate.picture(f"{name}: from {diameter(first):.0f} to {diameter(second):.0f} px", lesion.image)
        picture.border(first, _FIRST)
        picture.border(second, _SECOND)
    return plate.shown()
