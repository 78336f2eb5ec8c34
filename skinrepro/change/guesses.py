"""First guesses at the transform between two visits. `patches` tests and sharpens each."""

import cv2
import numpy as np

from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import lifted, similarity

Areas = tuple[np.ndarray, np.ndarray]  # a bool mask of each visit

MATCHES_NEEDED = 3  # two fix a similarity, and the third is a check
RANSAC_PX = 5  # generous, because skin stretches
RANSAC_TRIALS = 5000  # on faint skin, only a few matches in a hundred are right

ANGLES = 256  # the log-polar grid: its rings lie as far apart as its angles, so that its cells are square
RINGS = 144
INNER_RING_PX = 12.0
PADDED_RINGS = 256  # room for the rings to shift without wrapping around
MOST_RINGS_SHIFTED = 50  # a zoom of 3.4 times, in or out
OVERSAMPLING = 2  # the grid is sampled finely and then averaged, so that its outer rings are not aliased


def from_matches(points: np.ndarray) -> np.ndarray | None:
    """The similarity that most of the matches agree on.

    Args:
        points: (M, 2, 2): each match's point in the first visit and in the second.

    Returns:
        A 3×3 transform from the first visit to the second, or None if too few matches agree.
    """
    points = np.unique(points, axis=0)
    if len(points) < MATCHES_NEEDED:
        return None
    source, target = np.ascontiguousarray(points.swapaxes(0, 1))
    affine, inliers = cv2.estimateAffinePartial2D(
        source, target, ransacReprojThreshold=RANSAC_PX, maxIters=RANSAC_TRIALS
    )
    if affine is None or inliers.sum() < MATCHES_NEEDED:
        return None
    return lifted(affine)


def _log_polar(visit: Visit, centre: np.ndarray, where: np.ndarray, grain: float) -> np.ndarray:
    """Texture by angle and log radius, in which a turn and a zoom about the centre are both shifts."""
    radii = INNER_RING_PX * np.exp(np.arange(RINGS * OVERSAMPLING) * 2 * np.pi / ANGLES / OVERSAMPLING)
    directions = np.exp(2j * np.pi * np.arange(ANGLES * OVERSAMPLING) / ANGLES / OVERSAMPLING)
    places = np.outer(directions, radii) + complex(*centre)
    xs = places.real.astype(np.float32)
    ys = places.imag.astype(np.float32)

    def sampled(layer: np.ndarray, border: int) -> np.ndarray:
        return cv2.resize(cv2.remap(layer, xs, ys, cv2.INTER_LINEAR, borderMode=border), (RINGS, ANGLES))

    density = sampled(visit.density, cv2.BORDER_REPLICATE)
    weight = sampled(where.astype(np.float32), cv2.BORDER_CONSTANT)

    detail = cv2.GaussianBlur(density, (0, 0), grain) - cv2.GaussianBlur(density, (0, 0), 3 * grain)
    ring_means = (detail * weight).sum(axis=0) / (weight.sum(axis=0) + 1e-3)
    detail -= ring_means  # a ring matches at every angle, so it says nothing about the turn
    local_contrast = cv2.GaussianBlur(np.abs(detail), (0, 0), 5 * grain) + 1e-3
    ring_weights = np.sqrt(radii[::OVERSAMPLING])  # outer rings hold more skin
    return weight * np.tanh(detail / local_contrast) * ring_weights


def about_centres(before: Visit, after: Visit, centres: np.ndarray, where: Areas, grain: float) -> np.ndarray:
    """The best turn and zoom, given one spot that both visits show.

    Args:
        before: The first visit.
        after: The second visit.
        centres: (2, 2): that spot (x, y) in each visit.
        where: The part of each visit that is compared.
        grain: The scale of the texture that is compared, in cells of the log-polar grid.

    Returns:
        A 3×3 similarity from the first visit to the second.
    """
    spectra = []
    for visit, centre, area in zip((before, after), centres, where, strict=True):
        texture = _log_polar(visit, centre, area, grain)
        spectra.append(np.fft.rfft2(texture, (ANGLES, PADDED_RINGS)))

    ring_shifts = np.arange(-MOST_RINGS_SHIFTED, MOST_RINGS_SHIFTED + 1)
    correlation = np.fft.irfft2(spectra[1] * spectra[0].conj())[:, ring_shifts]
    best_angle, best_shift = np.unravel_index(correlation.argmax(), correlation.shape)

    zoom = np.exp(ring_shifts[best_shift] * 2 * np.pi / ANGLES)
    degrees = -360 * int(best_angle) / ANGLES
    return similarity(centres[0], centres[1], zoom, degrees)
