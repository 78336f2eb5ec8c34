"""The pictures of one pair for the page."""

import cv2
import numpy as np

from skinrepro.change.frame import DARK_LEVEL, SharedFrame
from skinrepro.change.result import Comparison
from skinrepro.imaging import drawing
from skinrepro.imaging.encoding import encoded
from skinrepro.imaging.filters import weighted_blur
from skinrepro.imaging.geometry import resizing, warp
from skinrepro.imaging.sizes import resize, shrink, size_of, with_long_side

ORANGE = (213, 94, 0)  # both are from Okabe and Ito's palette, which colour-blind readers can tell apart
BLUE = (0, 114, 178)
LEGEND = {"darker": ORANGE, "paler": BLUE, "gained": ORANGE, "lost": BLUE}

_WIPE_SIDE = 640
_SMALL_SIDE = 96
_RELIGHTING_BLUR_PX = 8.0  # the relighting is smooth, and what else the two sizes differ by is not
_FULL_COLOUR = 3.0  # the value of the change map that gets the strongest tint
_STRIPE_PX = 8


def _wipe_half(result: Comparison, frame: SharedFrame, number: int) -> np.ndarray:
    """Visit 0 or 1 as the frame shows it and in the frame's light, but with the detail that a large wipe needs."""
    frame_size = size_of(frame.in_view)
    size = with_long_side(frame_size, _WIPE_SIDE)
    to_frame = (frame.before_to_frame, frame.after_to_frame)[number]
    sharp = warp(result.visits[number].image, resizing(frame_size, size) @ to_frame, size, repeat_edge=True)
    sharp = sharp + np.float32(DARK_LEVEL)

    gain = (frame.images[number] + np.float32(DARK_LEVEL)) / resize(sharp, frame_size)
    smooth_gain = weighted_blur(gain, frame.in_view * 100.0, _RELIGHTING_BLUR_PX)
    relit = (sharp * resize(smooth_gain, size) - DARK_LEVEL).clip(0, 255).astype(np.uint8)
    return relit * resize(frame.in_view, size)[..., None]


def _backdrop(frame: SharedFrame) -> np.ndarray:
    """The later visit in pale grey, so that every colour on it is a finding."""
    grey = cv2.cvtColor(frame.images[1], cv2.COLOR_RGB2GRAY) // 2 + 128
    return np.dstack([grey * frame.in_view] * 3)


def change_picture(frame: SharedFrame, change: np.ndarray) -> np.ndarray:
    """What became darker or paler. What was not assessed is striped, so that it cannot pass for unchanged."""
    picture = _backdrop(frame)
    rows, columns = np.indices(change.shape)
    stripes = (rows + columns) % _STRIPE_PX < 2
    picture = drawing.tint(picture, np.isnan(change) & stripes, (0, 0, 0), 0.5)
    for sign, word in ((-1, "darker"), (1, "paler")):
        picture = drawing.tint(picture, sign * change > 1, LEGEND[word], 0.6)
        picture = drawing.tint(picture, sign * change > _FULL_COLOUR, LEGEND[word], 0.8)
    return drawing.contour(picture, frame.lesions[0], (40, 40, 40))


def _border(frame: SharedFrame) -> np.ndarray:
    before, after = frame.lesions
    picture = frame.images[1] * frame.in_view[..., None]
    picture = drawing.tint(picture, after & ~before, LEGEND["gained"], 0.8)
    picture = drawing.tint(picture, before & ~after, LEGEND["lost"], 0.8)
    return drawing.contour(picture, after, drawing.WHITE)


def pictures_of(result: Comparison) -> dict[str, bytes]:
    """JPEG files' content by name. A pair that was not aligned has its two photographs as they are."""
    frame = result.frame
    if frame is None:
        pictures = {"before": result.visits[0].image, "after": result.visits[1].image}
    else:
        pictures = {"before": _wipe_half(result, frame, 0), "after": _wipe_half(result, frame, 1)}
        if result.change_map is not None:
            pictures["changes"] = change_picture(frame, result.change_map)
        if result.diameter_change_percent is not None:
            pictures["border"] = _border(frame)
    pictures["small"] = shrink(pictures["after"], _SMALL_SIDE)
    return {name: encoded(pixels) for name, pixels in pictures.items()}
