"""Phantoms: drawn dermoscopy images with exact masks. They are synthetic, and every output says so.

Pigment absorbs light, so an image is the skin's tone times exp(−density). Artifacts are then painted on top. Their
places and widths are shares of the image's width, so a seed gives the same scene at any size. The numbers here were
chosen by eye, to look like dermoscopy.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from skinrepro.imaging.sizes import Size, resize

_SKIN_TONES = np.array([[232, 196, 182], [222, 178, 160], [214, 182, 178], [200, 160, 130], [172, 128, 100]])
_PIGMENT = np.array([0.62, 0.95, 1.12])  # how strongly melanin absorbs red, green and blue
_BLOOD = [0.2, 1, 0.8]  # and likewise haemoglobin
_FRAME = [1, 0.75]  # a 4:3 image's width and height, as shares of its width
_LINE_WIDTH = 0.003
_NARROWEST_PX = 384  # a smaller image is drawn at twice its size, since thin lines need room
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Phantom:
    """A drawn image (H, W, 3), its exact mask (H, W), and which of hair, bubbles, ruler and vignette it has."""

    image: np.ndarray
    mask: np.ndarray
    features: tuple[str, ...]


def _noise(rng: Generator, size: Size, cells: int) -> np.ndarray:
    """Smooth noise of about unit deviation, with `cells` blobs across the width at any size."""
    width, height = size
    rows = max(cells * height // width, 2)
    coarse = rng.standard_normal((rows, cells), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC if cells < width else cv2.INTER_AREA)


def _mesh(rng: Generator, size: Size, cells: int, thickness: float) -> np.ndarray:
    """A net of lines, from 0 to 1: where smooth noise crosses zero."""
    return np.exp(-((_noise(rng, size, cells) / thickness) ** 2))


def _spots(rng: Generator, size: Size, cells: int, level: float) -> np.ndarray:
    """Scattered spots, from 0 to 1: where smooth noise peaks above a level."""
    return np.clip(_noise(rng, size, cells) - level, 0, 1)


def _lesion(rng: Generator, size: Size) -> np.ndarray:
    """How far out each pixel lies: 0 at the lesion's centre, 1 on its irregular border."""
    ys, xs = np.indices(size[::-1], np.float32)
    centre_x, centre_y = np.array(size) * rng.normal(0.5, 0.05, 2)
    turn = np.exp(1j * rng.uniform(0, np.pi))
    stretch = rng.uniform(1, 1.25)
    radius = min(size) * np.exp(rng.uniform(np.log(0.13), np.log(0.38)))
    place = ((xs - centre_x) + 1j * (ys - centre_y)) * turn  # a point (x, y) as the number x + iy
    place = place.real / stretch + 1j * place.imag * stretch

    angles = np.linspace(-np.pi, np.pi, 721)
    orders = np.arange(2, 14)[:, None]
    amplitudes = rng.normal(0, 1, orders.shape) / orders
    phases = rng.uniform(0, 7, orders.shape)
    waves = (amplitudes * np.cos(orders * angles + phases)).sum(axis=0)
    border = radius * np.exp(rng.uniform(0.06, 0.16) * waves)
    return (np.abs(place) / np.interp(np.angle(place), angles, border)).astype(np.float32)


def _pigment(rng: Generator, size: Size, reach: np.ndarray) -> np.ndarray:
    """The lesion's optical density: a soft edge, a darker core, blotches, a network and globules."""
    softness = rng.uniform(0.05, 0.14)
    edge = 0.5 - 0.5 * np.tanh((reach - 1) / softness)
    core = rng.uniform(0.1, 0.9) * np.clip(1 - reach, 0, 1) + 0.12 * _noise(rng, size, 14)
    network = rng.uniform(0.1, 0.35) * _mesh(rng, size, 110, thickness=0.45)
    globules = 0.5 * _spots(rng, size, 70, level=1.5)
    darkness = rng.uniform(0.4, 0.9)
    return edge * darkness * np.clip(0.75 + core + network + globules, 0.3, None)


def _skin(rng: Generator, size: Size) -> np.ndarray:
    """The skin's optical density in each channel: fine lines, pores, freckles and redness."""
    lines = 0.022 * _mesh(rng, size, 45, thickness=0.25) + 0.012 * _noise(rng, size, 130)
    freckles = 0.16 * _spots(rng, size, 60, level=1.6) + 0.012 * _noise(rng, size, 30)
    redness = 0.022 * _noise(rng, size, 8)
    return (lines + freckles)[..., None] * _PIGMENT + redness[..., None] * _BLOOD


def _stroke(image: np.ndarray, curves: list[np.ndarray], colour: list[int], width: float, opacity: float) -> None:
    """Paint smooth curves, each (N, 2), onto a float image."""
    scale = image.shape[1]
    width_px = width * scale
    points = [(curve * scale * 2**_SUBPIXEL_BITS).astype(np.int32) for curve in curves]
    ink = np.zeros(image.shape[:2], np.uint8)
    cv2.polylines(ink, points, False, (255,), max(round(width_px), 1), cv2.LINE_AA, shift=_SUBPIXEL_BITS)
    cover = ink * (opacity * min(width_px, 1) / 255)  # a line thinner than a pixel is paler
    image += (np.array(colour) - image) * cover[..., None]


def _hair(rng: Generator, image: np.ndarray) -> None:
    along = np.linspace(-1, 1, 40)[:, None]
    hairs = []
    for _ in range(rng.integers(2, 10)):
        middle = rng.uniform(0, _FRAME)
        direction = rng.normal(0, 0.3, 2)
        bend = rng.normal(0, 0.08, 2)
        hairs.append(middle + along * direction + along**2 * bend)
    _stroke(image, hairs, [48, 34, 28], _LINE_WIDTH, opacity=rng.uniform(0.6, 0.9))


def _bubbles(rng: Generator, image: np.ndarray) -> None:
    angles = np.linspace(0, 2 * np.pi, 40)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    rims = []
    for _ in range(rng.integers(2, 7)):
        centre = rng.uniform(0.05, [0.95, 0.7])
        rims.append(centre + rng.uniform(0.01, 0.035) * circle)
    shadows = [rim + 0.002 for rim in rims]
    _stroke(image, shadows, [110, 90, 85], _LINE_WIDTH, opacity=0.5)
    _stroke(image, rims, [255, 252, 250], _LINE_WIDTH, opacity=0.55)


def _ruler(rng: Generator, image: np.ndarray) -> None:
    left = rng.uniform(0.1, 0.4)
    base = image.shape[0] / image.shape[1] * rng.uniform(0.93, 0.98)
    ticks = []
    for number in range(21):
        x = left + number / 45
        length = 0.025 if number % 5 else 0.05
        ticks.append(np.array([[x, base], [x, base - length]]))
    _stroke(image, ticks, [30, 30, 40], _LINE_WIDTH, opacity=0.85)


def _vignette(rng: Generator, image: np.ndarray) -> None:
    height, width = image.shape[:2]
    ys, xs = np.indices((height, width))
    radius = np.hypot(xs - width / 2, ys - height / 2) / np.hypot(height, width) * 2  # 1 in the corners
    fall_off = 1 - 0.15 * radius**2
    rim = 0.52 - 0.48 * np.tanh((radius - rng.uniform(0.84, 0.95)) * 40)
    image *= (fall_off * rim)[..., None]


_ARTIFACTS = {"hair": _hair, "bubbles": _bubbles, "ruler": _ruler, "vignette": _vignette}
_CHANCES = {"hair": 0.45, "bubbles": 0.3, "ruler": 0.2, "vignette": 0.25}


def phantom(seed: int, size: Size = (512, 384), features: tuple[str, ...] | None = None) -> Phantom:
    """Draw one image with its mask.

    Args:
        seed: Fixes the scene.
        size: The image's width and height.
        features: Which of "hair", "bubbles", "ruler" and "vignette" to add. None leaves it to the seed.
    """
    rng = np.random.default_rng([2017, seed])
    canvas = (size[0] * 2, size[1] * 2) if size[0] < _NARROWEST_PX else size
    reach = _lesion(rng, canvas)
    tone = _SKIN_TONES[rng.integers(len(_SKIN_TONES))] + rng.normal(0, 4, 3)
    skin = _skin(rng, canvas)
    lesion = _pigment(rng, canvas, reach)[..., None] * _PIGMENT * rng.uniform(0.9, 1.1, 3)
    light = 1 + 0.02 * _noise(rng, canvas, 3)
    image = tone * np.exp(-(skin + lesion)) * light[..., None]

    by_chance = tuple(name for name, chance in _CHANCES.items() if rng.random() < chance)
    if features is None:
        features = by_chance
    for name in features:
        _ARTIFACTS[name](rng, image)
    pixels = np.clip(image, 0, 255).astype(np.uint8)
    return Phantom(resize(pixels, size), resize(reach <= 1, size), features)


def with_lens_marks(image: np.ndarray, seed: int) -> np.ndarray:
    """Any image as one dermatoscope would show it: the seed fixes a vignette, a ruler and specks of dust."""
    rng = np.random.default_rng(seed)
    marked = image.astype(float)
    places = rng.uniform(0, _FRAME, (rng.integers(20, 120), 2))
    specks = [place + rng.normal(0, 0.002, (2, 2)) for place in places]
    _stroke(marked, specks, [50, 45, 45], width=0.005, opacity=0.8)
    _ruler(rng, marked)
    _vignette(rng, marked)
    return marked.clip(0, 255).astype(np.uint8)
