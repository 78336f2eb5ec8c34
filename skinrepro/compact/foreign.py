"""Pictures that are plainly not dermoscopy, so that the model learns to say so.

Some are pieces of the public-domain photographs that come with scikit-image. The others are collages: overlapping
shapes of all sizes ("dead leaves": Lee, Mumford and Huang, 2001), which share much of the statistics of photographs.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import skimage.data

from skinrepro.imaging.sizes import Size, resize

_COLOURED = ("astronaut", "coffee", "immunohistochemistry", "retina", "rocket")
_GREY = ("brick", "camera", "coins", "grass", "gravel", "text")
PHOTOGRAPHS = (*_COLOURED, *_COLOURED, *_GREY)
_PIECE_SIDES = (0.3, 1.0)  # as shares of the photograph's
_COLLAGE_EVERY = 3  # one picture in so many
_SHAPES = (8, 80)  # the range of their number: from a simple object to a cluttered scene
_RADII = (0.02, 0.6)  # as shares of the picture's width
_EARTH = np.array([1.0, 0.75, 0.55])  # fur, wood and faces have skin's colours, so colour must not be the only sign


def _log_uniform(random: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(random.uniform(np.log(least), np.log(most))))


def _grain(size: Size, random: np.random.Generator) -> np.ndarray:
    """Noise (H, W) of a random coarseness along each of two random directions, like fur, cloth, clouds or gravel."""
    width, height = size
    noise = random.standard_normal((64, 64)).astype(np.float32)
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 180), 1)
    coarseness = np.array([[_log_uniform(random, 1.5, 15)], [_log_uniform(random, 1.5, 60)]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(noise, turn / coarseness, (width, height), flags=flags, borderMode=cv2.BORDER_WRAP)


def _shape(size: Size, random: np.random.Generator) -> np.ndarray:
    """The cover (H, W, 1), from 0 to 1, of an ellipse or a polygon, with a sharp or a soft edge."""
    width, height = size
    centre = random.uniform(0, 1, 2) * size
    radius = _log_uniform(random, *_RADII) * width
    cover = np.zeros((height, width), np.uint8)
    if random.random() < 0.5:
        axes = (2 * radius, 2 * radius * _log_uniform(random, 0.1, 1))
        cv2.ellipse(cover, (tuple(centre), axes, random.uniform(0, 180)), (255,), cv2.FILLED, cv2.LINE_AA)
    else:
        corners = centre + radius * random.standard_normal((random.integers(3, 6), 2))
        cv2.fillPoly(cover, [corners.astype(np.int32)], (255,), cv2.LINE_AA)
    softness_px = 1 + 2 * int(_log_uniform(random, 0.3, 6))
    return cv2.blur(cover, (softness_px, softness_px))[..., None] / np.float32(255)


def _collage(size: Size, random: np.random.Generator) -> np.ndarray:
    """An RGB uint8 picture of overlapping, shaded and textured shapes."""
    width, height = size
    hue = _EARTH if random.random() < 0.4 else random.uniform(0.4, 1, 3)
    colourfulness = random.uniform(0, 1) ** 2
    roughness = _log_uniform(random, 0.03, 0.5)

    def surface() -> np.ndarray:
        colour = random.uniform(0.05, 1) * ((1 - colourfulness) * hue + colourfulness * random.uniform(0, 1.2, 3))
        shading = resize(random.uniform(0.6, 1.3, (3, 3)).astype(np.float32), size)
        texture = 1 + roughness * random.uniform(0, 1.5) * _grain(size, random)
        return (shading * texture)[..., None] * colour.astype(np.float32)

    picture = surface()
    for _ in range(round(_log_uniform(random, *_SHAPES))):
        picture += _shape((width, height), random) * (surface() - picture)
    return (picture.clip(0, 1) * 255).astype(np.uint8)


def _piece_of(photograph: np.ndarray, size: Size, random: np.random.Generator) -> np.ndarray:
    """A random window, now and then in other colours."""
    height, width = (random.uniform(*_PIECE_SIDES) * np.array(photograph.shape[:2])).astype(int)
    top = random.integers(len(photograph) - height + 1)
    left = random.integers(photograph.shape[1] - width + 1)
    piece = resize(photograph[top : top + height, left : left + width], size)
    if piece.ndim == 2:
        tint = 1 - random.uniform(0, 1) * (1 - _EARTH)
        return (piece[..., None] * tint).astype(np.uint8)
    return piece[..., random.permutation(3)] if random.random() < 0.25 else piece


def foreign_pictures(count: int, size: Size, names: Sequence[str] = PHOTOGRAPHS) -> np.ndarray:
    """So many RGB uint8 pictures (N, H, W, 3), always the same. `names` are those of scikit-image's photographs."""
    photographs = [getattr(skimage.data, name)() for name in names]
    pictures = []
    for number in range(count):
        random = np.random.default_rng(number)
        if number % _COLLAGE_EVERY == 0:
            pictures.append(_collage(size, random))
        else:
            pictures.append(_piece_of(photographs[random.integers(len(photographs))], size, random))
    return np.stack(pictures)
