"""Phantoms: drawn dermoscopy images with exact masks. They are synthetic, and every output says so."""

from dataclasses import dataclass

import cv2
import numpy as np

from skinrepro.imaging.sizes import Size, resize

_SKIN_TONES = np.array([[232, 196, 182], [222, 178, 160], [214, 182, 178], [200, 160, 130], [172, 128, 100]])
_PIGMENT = np.array([0.62, 0.95, 1.12])  # how strongly melanin absorbs red, green and blue


@dataclass(frozen=True)
class Phantom:
    image: np.ndarray
    mask: np.ndarray
    features: tuple[str, ...]  # which of hair, bubbles, ruler and vignette it has


def _noise(rng: np.random.Generator, size: Size, cells: int) -> np.ndarray:
    """Smooth noise of about unit deviation, with `cells` blobs across the width at any size."""
    coarse = rng.standard_normal((max(cells * size[1] // size[0], 2), cells), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC if cells < size[0] else cv2.INTER_AREA)


def _lesion(rng: np.random.Generator, size: Size) -> np.ndarray:
    """How far out each pixel lies: 0 at the lesion's centre, 1 on its irregular border."""
    ys, xs = np.indices(size[::-1], np.float32)
    centre = np.array(size) * rng.normal(0.5, 0.05, 2)
    place = ((xs - centre[0]) + 1j * (ys - centre[1])) * np.exp(1j * rng.uniform(0, np.pi))
    stretch, radius = rng.uniform(1, 1.25), min(size) * np.exp(rng.uniform(np.log(0.13), np.log(0.38)))
    place = place.real / stretch + 1j * place.imag * stretch
    angles, orders = np.linspace(-np.pi, np.pi, 721), np.arange(2, 14)[:, None]
    waves = rng.normal(0, 1, orders.shape) / orders * np.cos(orders * angles + rng.uniform(0, 7, orders.shape))
    outline = radius * np.exp(rng.uniform(0.06, 0.16) * waves.sum(0))
    return (np.abs(place) / np.interp(np.angle(place), angles, outline)).astype(np.float32)


def _pigment(rng: np.random.Generator, size: Size, reach: np.ndarray) -> np.ndarray:
    """The lesion's optical density: a soft edge, a darker core, blotches, a network and globules."""
    edge = 0.5 - 0.5 * np.tanh((reach - 1) / rng.uniform(0.05, 0.14))
    core = rng.uniform(0.1, 0.9) * np.clip(1 - reach, 0, 1) + 0.12 * _noise(rng, size, 14)
    network = rng.uniform(0.1, 0.35) * np.exp(-((_noise(rng, size, 110) / 0.45) ** 2))
    globules = 0.5 * np.clip(_noise(rng, size, 70) - 1.5, 0, 1)
    return edge * rng.uniform(0.4, 0.9) * np.clip(0.75 + core + network + globules, 0.3, None)


def _skin(rng: np.random.Generator, size: Size) -> np.ndarray:
    """The skin's optical density per channel: redness, fine lines, pores and freckles."""
    lines = 0.022 * np.exp(-((_noise(rng, size, 45) / 0.25) ** 2)) + 0.012 * _noise(rng, size, 130)
    freckles = 0.16 * np.clip(_noise(rng, size, 60) - 1.6, 0, 1) + 0.012 * _noise(rng, size, 30)
    return (lines + freckles)[..., None] * _PIGMENT + 0.022 * _noise(rng, size, 8)[..., None] * [0.2, 1, 0.8]


def _stroke(image: np.ndarray, curves: list[np.ndarray], colour: list[int], width: float, opacity: float) -> None:
    """Paint smooth curves whose points and width are shares of the image's width."""
    scale, ink = image.shape[1], np.zeros(image.shape[:2], np.uint8)
    points = [(curve * scale * 16).astype(np.int32) for curve in curves]
    cv2.polylines(ink, points, False, (255,), max(round(width * scale), 1), cv2.LINE_AA, shift=4)
    image += (np.array(colour) - image) * (ink * (opacity * min(width * scale, 1) / 255))[..., None]


def _hair(rng: np.random.Generator, image: np.ndarray) -> None:
    t, curves = np.linspace(-1, 1, 40)[:, None], []
    for _ in range(rng.integers(2, 10)):
        curves.append(rng.uniform(0, [1, 0.75]) + t * rng.normal(0, 0.3, 2) + t**2 * rng.normal(0, 0.08, 2))
    _stroke(image, curves, [48, 34, 28], 0.003, rng.uniform(0.6, 0.9))


def _bubbles(rng: np.random.Generator, image: np.ndarray) -> None:
    turn = np.linspace(0, 2 * np.pi, 40)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    rims = [rng.uniform(0.05, [0.95, 0.7]) + rng.uniform(0.01, 0.035) * circle for _ in range(rng.integers(2, 7))]
    _stroke(image, [rim + 0.002 for rim in rims], [110, 90, 85], 0.003, 0.5)
    _stroke(image, rims, [255, 252, 250], 0.003, 0.55)


def _ruler(rng: np.random.Generator, image: np.ndarray) -> None:
    left, base = rng.uniform(0.1, 0.4), image.shape[0] / image.shape[1] * rng.uniform(0.93, 0.98)
    ticks = [np.array([[left + n / 45, base], [left + n / 45, base - (0.025 if n % 5 else 0.05)]]) for n in range(21)]
    _stroke(image, ticks, [30, 30, 40], 0.003, 0.85)


def _vignette(rng: np.random.Generator, image: np.ndarray) -> None:
    ys, xs = np.indices(image.shape[:2]) - np.array(image.shape[:2])[:, None, None] / 2
    radius = np.hypot(xs, ys) / np.hypot(*image.shape[:2]) * 2
    image *= ((1 - 0.15 * radius**2) * (0.52 - 0.48 * np.tanh((radius - rng.uniform(0.84, 0.95)) * 40)))[..., None]


_ARTIFACTS = {
    "hair": (_hair, 0.45),
    "bubbles": (_bubbles, 0.3),
    "ruler": (_ruler, 0.2),
    "vignette": (_vignette, 0.25),
}


def phantom(seed: int, size: Size = (512, 384), features: tuple[str, ...] | None = None) -> Phantom:
    """Draw one image. The seed fixes the scene at any size; `features` overrides its choice of artifacts."""
    rng = np.random.default_rng([2017, seed])
    drawn = (size[0] * 2, size[1] * 2) if size[0] < 384 else size  # thin lines need room
    reach = _lesion(rng, drawn)
    tone = _SKIN_TONES[rng.integers(len(_SKIN_TONES))] + rng.normal(0, 4, 3)
    density = _skin(rng, drawn) + _pigment(rng, drawn, reach)[..., None] * _PIGMENT * rng.uniform(0.9, 1.1, 3)
    image = tone * np.exp(-density) * (1 + 0.02 * _noise(rng, drawn, 3))[..., None]
    by_chance = tuple(name for name, (_, chance) in _ARTIFACTS.items() if rng.random() < chance)
    features = by_chance if features is None else features
    for name in features:
        _ARTIFACTS[name][0](rng, image)
    return Phantom(resize(np.clip(image, 0, 255).astype(np.uint8), size), resize(reach <= 1, size), features)


def with_lens_marks(image: np.ndarray, seed: int) -> np.ndarray:
    """Any image as one dermatoscope would show it: the seed fixes a vignette, a ruler and specks of dust."""
    rng, marked = np.random.default_rng(seed), image.astype(float)
    specks = [place + rng.normal(0, 0.002, (2, 2)) for place in rng.uniform(0, [1, 0.75], (rng.integers(20, 120), 2))]
    _stroke(marked, specks, [50, 45, 45], 0.005, 0.8)
    _ruler(rng, marked)
    _vignette(rng, marked)
    return marked.clip(0, 255).astype(np.uint8)
