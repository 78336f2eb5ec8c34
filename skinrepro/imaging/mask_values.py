"""Which pixels of a mask are lesion, whichever way an annotation tool or a program has stored them.

A mask has two classes, perhaps with a soft edge between them. Where there are more, or where it is unclear which is
the lesion, nothing is guessed: `AmbiguousMask` lists the values, and the user names the lesion's.
"""

import re

import cv2
import numpy as np

from skinrepro.support.errors import InputError, UsageError

_FEW_VALUES = 16  # up to so many values may each be a class; more are a soft edge, JPEG noise or chances
_REGION = np.ones((5, 5), np.uint8)  # a value that fills such a square somewhere is a region, and no mere edge
_NOISE = 0.04  # how far JPEG moves a flat level, as a share of the contrast
_FLAT_SHARE = 0.4  # of paint, at least so much is at one level; of a map of chances, less
_OVERSHOOT = 0.3  # how far a bicubic resize can take a mask beyond its range
_SAME_PAINT = 48  # colours that differ by less in every channel are one paint
_NEUTRAL = 24  # a colour whose channels differ by less is black, grey or white
_SAMPLE_PIXELS = 300_000  # shares are estimated from about so many pixels


class AmbiguousMask(InputError):
    """The mask's values do not say which pixels are lesion."""


def _sample(pixels: np.ndarray) -> np.ndarray:
    step = max(round((pixels.shape[0] * pixels.shape[1] / _SAMPLE_PIXELS) ** 0.5), 1)
    return pixels[::step, ::step]


def _frame_pixels(pixels: np.ndarray) -> np.ndarray:
    """The outermost rows and columns, as one row."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _packed(colours: np.ndarray) -> np.ndarray:
    """Each RGB colour as the one number 0xRRGGBB."""
    red, green, blue = np.moveaxis(colours.astype(np.int32), -1, 0)
    return red << 16 | green << 8 | blue


def _has_few_colours(colours: np.ndarray) -> bool:
    """Whether colours (H, W, 3) are exact, unlike those of a JPEG or a soft brush."""
    return len(np.unique(_packed(_sample(colours)))) <= _FEW_VALUES


def _ambiguous(pixels: np.ndarray, cause: str) -> AmbiguousMask:
    """The error, with the commonest values and their shares."""
    is_colour = pixels.ndim == 3
    some = _sample(pixels)
    values, counts = np.unique(_packed(some) if is_colour else some, return_counts=True)
    found = []
    for index in np.argsort(-counts)[:6]:
        value = f"#{values[index]:06x}" if is_colour else f"{values[index]:g}"
        found.append(f"{value} ({counts[index] / counts.sum():.1%})")
    others = f" and {len(values) - len(found)} others" if len(values) > len(found) else ""
    return AmbiguousMask(f"{cause}. It holds the values {', '.join(found)}{others}.")


def _fills_a_region(where: np.ndarray) -> bool:
    return bool(cv2.erode(where.view(np.uint8), _REGION, borderValue=(0,)).any())


def _has_further_class(levels: np.ndarray, values: np.ndarray) -> bool:
    """Whether a picture of a few values is anything but two classes with a soft edge."""
    low, high = float(values[0]), float(values[-1])
    if high - low < _FEW_VALUES:  # 0, 1, 2: class numbers
        return True
    lesion_from = high - _NOISE * (high - low)
    return any(_fills_a_region(levels == value) for value in values[1:] if value < lesion_from)


def _is_photograph(shares: np.ndarray) -> bool:
    """A mask's background lies near zero, and most of its pixels equal their neighbours. Skin has grain."""
    background = shares[shares < 0.5]
    has_background = background.size > 0 and np.median(background) <= 0.15
    eight_bit = np.rint(shares * 255)
    is_level = eight_bit[:, 1:] == eight_bit[:, :-1]
    return not has_background or is_level.mean() < 0.5


def _of_many_levels(levels: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Paint with a soft edge or JPEG noise, or chances stored from 0 to 255."""
    highest = int(levels.max())
    counts = np.bincount(levels[levels > highest / 2].astype(np.intp))
    paint = int(counts.argmax())  # JPEG overshoots it, so it is not the highest level
    shares = _sample(levels) / paint
    is_paint = counts[round(paint * (1 - _NOISE)) :].sum() > _FLAT_SHARE * counts.sum() and paint > 0.7 * highest
    if _is_photograph(shares) or (original.ndim == 3 and not is_paint):
        raise _ambiguous(original, "it looks like a photograph, not a mask")

    marked = shares[shares > 2 * _NOISE]
    between, _ = np.histogram(marked, bins=32, range=(0.2, 0.8))
    has_darker_class = between.max() > 0.08 * len(marked) + _REGION.size  # a soft edge spreads evenly
    has_brighter_class = paint <= 0.7 * highest and counts[paint] > 0.2 * counts.sum()
    if has_darker_class or has_brighter_class:
        raise _ambiguous(original, "it has more than two classes")

    full_scale = 255 if highest <= 255 else 65535
    return levels > (paint if is_paint else full_scale) / 2


def _of_levels(levels: np.ndarray, original: np.ndarray) -> np.ndarray:
    """Whole numbers, of which the higher are lesion. Messages list the values of `original`."""
    low, high = levels.min(), levels.max()
    if low == high:
        return levels > 0
    is_high = levels == high
    is_extreme = is_high | (levels == low)
    if is_extreme.all():
        return is_high

    values = np.union1d(levels[~is_extreme], [low, high])
    if len(values) > _FEW_VALUES:
        return _of_many_levels(levels, original)
    if _has_further_class(levels, values):
        raise _ambiguous(original, "it has more than two classes")
    return levels > (int(low) + int(high) + 1) // 2


def _of_numbers(values: np.ndarray) -> np.ndarray:
    """One channel of any type: classes, chances from 0 to 1, or logits."""
    if values.dtype.kind != "f":
        return _of_levels(values, values)
    if np.isnan(values).any():
        raise AmbiguousMask("some of its pixels are not a number (NaN).")
    low, high = values.min(), values.max()
    is_whole = np.array_equal(values, np.rint(values.clip(-(2**30), 2**30)))
    if not is_whole and low > -_OVERSHOOT and high < 1 + _OVERSHOOT:
        return values > 0.5
    is_eight_bit = high > 200 and low > -_OVERSHOOT * high
    if low < 0 and not is_eight_bit and not (is_whole and high == 1):  # -1 beside 0 and 1 means "ignore"
        return values > 0
    if is_eight_bit and not is_whole:
        return values > 127.5 if high < 255 * (1 + _OVERSHOOT) else values > high / 2
    return _of_levels(np.rint(values).astype(np.int32), values)


def _distance(colours: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """How far each pixel (H, W, 3) is from a colour, in the channel that differs most."""
    difference = cv2.absdiff(colours, (*map(float, colour), 0.0))  # type: ignore[call-overload]
    return np.maximum.reduce(cv2.split(difference))


def _background(colours: np.ndarray) -> np.ndarray:
    """The colour that is not lesion: black, else white or grey beside a colour, else that of the frame's edge."""
    edge = _frame_pixels(colours)
    is_black = edge.max(axis=1) < _NEUTRAL
    is_neutral = np.ptp(edge, axis=1) < _NEUTRAL
    for candidates in (is_black, is_neutral):
        if candidates.mean() > 0.02:
            return np.median(edge[candidates], axis=0)
    if np.ptp(_sample(colours), axis=(0, 1)).max() < _NEUTRAL:
        raise _ambiguous(colours, "it is all one colour, which may be skin or lesion")

    usual = np.median(edge, axis=0)
    if (np.abs(edge - usual).max(axis=1) < _SAME_PAINT).mean() < 0.9:
        raise _ambiguous(colours, "it is unclear which colour is the background")
    return usual


def _require_one_paint(colours: np.ndarray, lesion: np.ndarray) -> None:
    """Refuse a lesion that is painted in two flat colours."""
    if not lesion.any():
        return
    paint = np.median(colours[lesion], axis=0)
    is_other = lesion & (_distance(colours, paint) > (_NEUTRAL if _has_few_colours(colours) else 2 * _SAME_PAINT))
    if is_other.any():
        other_paint = np.median(colours[is_other], axis=0)
        if _fills_a_region(is_other & (_distance(colours, other_paint) < _NEUTRAL)):
            raise _ambiguous(colours, "it has more than two classes")


def _of_colours(colours: np.ndarray) -> np.ndarray:
    """RGB (H, W, 3): one paint on one background."""
    red, green, blue = cv2.split(colours)
    brightest = np.maximum.reduce([red, green, blue])
    tint = brightest - np.minimum.reduce([red, green, blue])
    if tint.max() < _NEUTRAL:
        return _of_levels(brightest, brightest)

    lesion = _of_levels(_distance(colours, _background(colours)), colours)
    _require_one_paint(colours, lesion)
    return lesion


def _of_layer(rgba: np.ndarray) -> np.ndarray:
    """RGBA (H, W, 4). What is painted on a transparent layer is lesion, unless that is itself a whole mask."""
    colours, alpha = np.ascontiguousarray(rgba[..., :3]), rgba[..., 3]
    if alpha.max() == 0 and np.ptp(colours, axis=(0, 1)).max() == 0:  # a layer with nothing on it
        return alpha > 0
    if alpha.min() == alpha.max():
        return _of_colours(colours)
    is_visible = alpha > 0
    left, top, width, height = cv2.boundingRect(is_visible.view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    if is_visible[window].all() and np.ptp(colours[window], axis=(0, 1)).any():  # a transparent margin
        margins = [(top, alpha.shape[0] - top - height), (left, alpha.shape[1] - left - width)]
        return np.pad(_of_colours(np.ascontiguousarray(colours[window])), margins, mode="edge")
    brightest = np.maximum.reduce(cv2.split(colours))
    if _fills_a_region(is_visible & (brightest == 0)) and _fills_a_region(is_visible & (brightest > _NEUTRAL)):
        return _of_colours(colours * is_visible[..., None])

    lesion = _of_levels(alpha, alpha)
    paints = np.unique(_packed(_sample(colours)[_sample(lesion)]))
    if len(paints) <= _FEW_VALUES:  # with more, it is cut out of the photograph
        _require_one_paint(colours, lesion)
    return lesion


def _chosen(pixels: np.ndarray, lesion_values: str) -> np.ndarray:
    """The pixels that have one of the values that the user names."""
    is_visible = pixels[..., 3] > 0 if pixels.shape[2:] == (4,) and pixels[..., 3].any() else True
    if pixels.ndim == 3:
        pixels = pixels[..., :3]
    lesion = np.zeros(pixels.shape[:2], bool)
    for word in re.split(r"[,;\s]+", lesion_values.strip()):
        numbers = re.fullmatch(r"(\d+)(?:-(\d+))?", word)
        if numbers:
            levels = pixels.max(axis=2) if pixels.ndim == 3 else pixels
            lesion |= (levels >= int(numbers[1])) & (levels <= int(numbers[2] or numbers[1]))
        elif re.fullmatch(r"#[0-9a-fA-F]{6}", word):
            colours = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
            distance = _distance(colours.astype(np.uint8), np.array(list(bytes.fromhex(word[1:]))))
            lesion |= distance <= (0 if _has_few_colours(colours) else 2 * _SAME_PAINT)
        else:
            raise UsageError(
                f"The lesion's values are {lesion_values!r}; expected the like of 1,2 or 128-255 or #ff0000."
            )
    return lesion & is_visible


def lesion_pixels(pixels: np.ndarray, lesion_values: str = "") -> np.ndarray:
    """The bool mask (H, W) that an array shows.

    Args:
        pixels: (H, W) of any type, or uint8 RGB or RGBA.
        lesion_values: The values that are lesion, such as "1,2", "128-255" or "#ff0000". Empty means to work it out.

    Raises:
        AmbiguousMask: If no values are named, and the array is not plainly two classes.
    """
    if pixels.ndim == 3 and (pixels.shape[2] == 1 or pixels.dtype != np.uint8):
        pixels = pixels[..., :3].max(axis=2)
    if pixels.ndim != 2 and pixels.shape[2:] not in ((3,), (4,)):
        raise InputError(f"Got a mask of shape {pixels.shape}; expected (H, W).")
    if lesion_values:
        return _chosen(pixels * np.uint8(255) if pixels.dtype == bool else pixels, lesion_values)
    if pixels.dtype == bool:
        return pixels != 0  # Pillow's 1-bit arrays hold 255 for true, which would upset a view as bytes
    if pixels.ndim == 2:
        return _of_numbers(pixels)
    return _of_layer(pixels) if pixels.shape[2] == 4 else _of_colours(np.ascontiguousarray(pixels))


def looks_inverted(mask: np.ndarray) -> bool:
    """Whether the "lesion" surrounds the "skin". Around a true lesion that fills the frame, skin keeps to the edge."""
    edge = _frame_pixels(mask)
    corners = mask[[0, 0, -1, -1], [0, -1, 0, -1]]
    skin_share = 1 - np.count_nonzero(mask) / mask.size
    return bool(corners.sum() >= 2 and edge.mean() > 0.5 and 1 - edge.mean() < skin_share - 0.0005)
