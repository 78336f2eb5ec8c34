"""Further training pictures, cut from large photographs: sharp close-ups, and skin with no lesion.

Every ISIC picture shows a lesion. A network that sees no other will outline a freckle, an ink mark or a sticker.
"""

import cv2
import numpy as np

from skinrepro.imaging.geometry import diameter
from skinrepro.imaging.masks import box_of, grow
from skinrepro.imaging.sizes import Size, resize, size_of

Piece = tuple[np.ndarray, np.ndarray]  # an image and its mask
Window = tuple[slice, slice]

_CLEARANCE = 0.05  # skin counts as plain this far from the lesion, as a share of the picture's width
_SKIN_SIDES = (0.25, 0.5)  # the range of a piece of skin's sides, as shares of the picture's
_TRIES = 30
_CLOSE_UP_CONTEXT = (1.3, 2.5)  # the range of a close-up's sides, as multiples of the lesion's
_CLOSE_UP_SIDES = (0.15, 0.85)  # and as shares of the picture's
_ERASABLE = 0.08  # of the frame; a larger lesion leaves too little skin to cover it with
_SHADING_SIDE = 64  # the skin's shading is continued under an erased lesion at this size


def _window(mask: np.ndarray, share: float, place: np.ndarray) -> Window:
    """A window with this share of the picture's sides. `place` is its (x, y) from 0 to 1, from corner to corner."""
    frame = np.array(size_of(mask))
    width, height = (share * frame).astype(int)
    left, top = (place.clip(0, 1) * (frame - [width, height])).astype(int)
    return slice(top, top + height), slice(left, left + width)


def skin_pieces(image: np.ndarray, mask: np.ndarray, size: Size, random: np.random.Generator) -> list[Piece]:
    """A window that is clear of the lesion, if one is found, with whatever is there: freckles, hair, ink, a ruler."""
    near_lesion = grow(resize(mask, size), _CLEARANCE * size[0])
    for _ in range(_TRIES):
        share = random.uniform(*_SKIN_SIDES)
        place = random.uniform(-0.3, 1.3, 2)  # often against the frame, where skin is likeliest
        if not near_lesion[_window(near_lesion, share, place)].any():
            return [(resize(image[_window(mask, share, place)], size), np.zeros_like(near_lesion))]
    return []


def close_ups(image: np.ndarray, mask: np.ndarray, size: Size, random: np.random.Generator) -> list[Piece]:
    """A window around the lesion, or none if the lesion is too large for a closer look."""
    frame = np.array(size_of(mask))
    box = box_of(mask)
    lesion_share = ((box[2:] - box[:2]) / frame).max()
    share = max(lesion_share * random.uniform(*_CLOSE_UP_CONTEXT), _CLOSE_UP_SIDES[0])
    if not mask.any() or share > _CLOSE_UP_SIDES[1]:
        return []
    corner = random.uniform(box[2:] - share * frame, box[:2])  # anywhere that keeps the whole lesion in view
    window = _window(mask, share, corner / ((1 - share) * frame))
    return [(resize(image[window], size), resize(mask[window], size))]


def erased(image: np.ndarray, mask: np.ndarray, random: np.random.Generator) -> list[Piece]:
    """The whole picture with its lesion covered by its own skin, or none if the lesion is too large for that."""
    if not 0 < mask.mean() < _ERASABLE:
        return []
    margin_px = 4 + 0.25 * diameter(mask)
    hole = grow(mask, margin_px)
    small = (_SHADING_SIDE, _SHADING_SIDE)
    small_hole = grow(resize(hole, small), 1).astype(np.uint8)
    shading = cv2.inpaint(resize(image, small), small_hole, 3, cv2.INPAINT_TELEA)
    shading = cv2.GaussianBlur(resize(shading, size_of(image)).astype(np.float32), (0, 0), 2)

    texture = image - cv2.GaussianBlur(image.astype(np.float32), (0, 0), 5)
    left, _, right, _ = box_of(hole).astype(int)
    from_beside = np.roll(texture, random.choice([-1, 1]) * (right - left), axis=1)
    cover = cv2.GaussianBlur(hole.astype(np.float32), (0, 0), margin_px / 4)[..., None]
    covered = cover * (shading + from_beside) + (1 - cover) * image
    return [(covered.clip(0, 255).astype(np.uint8), np.zeros_like(mask))]
