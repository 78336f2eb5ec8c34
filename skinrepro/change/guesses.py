"""First guesses at the transform between two visits. `patches` tests and sharpens each."""

import cv2
import numpy as np

from skinrepro.change.visit import Visit
from skinrepro.imaging.geometry import lifted, similarity

_ANGLES, _RADII, _INNER_PX = 256, 144, 12.0


def from_matches(points: np.ndarray) -> np.ndarray | None:
    """The similarity that most of the matched points (M, 2, 2) agree on."""
    points = np.unique(points, axis=0)
    if len(points) < 3:
        return None
    source, target = np.ascontiguousarray(points.swapaxes(0, 1))
    affine, inliers = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=5, maxIters=5000)
    return None if affine is None or inliers.sum() < 3 else lifted(affine)


def _log_polar(visit: Visit, centre: np.ndarray, where: np.ndarray, grain: float) -> np.ndarray:
    """Texture by angle and log radius, in which a turn and a zoom about the centre are both shifts."""
    fine = 2  # sampled finely, then averaged, so that the outer rings are not aliased
    radii = _INNER_PX * np.exp(np.arange(_RADII * fine) * 2 * np.pi / _ANGLES / fine)
    places = np.outer(np.exp(2j * np.pi * np.arange(_ANGLES * fine) / _ANGLES / fine), radii) + complex(*centre)
    xs, ys = places.real.astype(np.float32), places.imag.astype(np.float32)
    density, weight = (
        cv2.resize(cv2.remap(layer, xs, ys, cv2.INTER_LINEAR, borderMode=border), (_RADII, _ANGLES))
        for layer, border in (
            (visit.density, cv2.BORDER_REPLICATE),
            (where.astype(np.float32), cv2.BORDER_CONSTANT),
        )
    )
    detail = cv2.GaussianBlur(density, (0, 0), grain) - cv2.GaussianBlur(density, (0, 0), 3 * grain)
    detail -= (detail * weight).sum(0) / (weight.sum(0) + 1e-3)  # rings match at every angle, so they say nothing
    return (
        weight * np.tanh(detail / (cv2.GaussianBlur(np.abs(detail), (0, 0), 5 * grain) + 1e-3)) * np.sqrt(radii[::fine])
    )


def about_centres(before: Visit, after: Visit, centres: np.ndarray, skin_only: bool, grain: float) -> np.ndarray:
    """The best turn and zoom, given that the two centres are the same spot. `grain` is the texture's scale."""
    spectra = [
        np.fft.rfft2(_log_polar(visit, centre, visit.skin if skin_only else visit.in_view, grain), (_ANGLES, 256))
        for visit, centre in zip((before, after), centres, strict=True)
    ]
    shifts = np.arange(-50, 51)  # zooms of up to 3.4 times, in or out
    correlation = np.fft.irfft2(spectra[1] * spectra[0].conj())[:, shifts]
    turn, shift = np.unravel_index(correlation.argmax(), correlation.shape)
    return similarity(centres[0], centres[1], np.exp(shifts[shift] * 2 * np.pi / _ANGLES), -360 * int(turn) / _ANGLES)
