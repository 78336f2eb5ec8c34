"""The checks of notebook 17. Each tries a student's function on some cases, and names the first that it gets wrong."""

import copy
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from skinrepro.demos.lessons.detection import kept_by_nms, made_up_boxes
from skinrepro.imaging.scores import score
from skinrepro.report.style import Shown, as_text
from skinrepro.superpixels import labelling

_TOLERANCE = 1e-4
_LONGEST_ANSWER = 80  # letters
_NEAR = 0.03  # the test's cases lie this share of the bound to either side of it


@dataclass(frozen=True)
class _Case:
    about: str
    arguments: tuple
    expected: Any


def _equals(answer: Any, expected: Any) -> bool:
    try:
        numbers = np.asarray(answer, float)
    except TypeError, ValueError:
        return False
    return numbers.shape == np.shape(expected) and np.allclose(numbers, expected, rtol=0, atol=_TOLERANCE)


def _brief(value: Any) -> str:
    """A number or a list without NumPy's type names, and cut short if it is long."""
    if isinstance(value, list):
        return f"[{', '.join(map(_brief, value))}]"
    return f"{value:.4f}" if isinstance(value, float) else textwrap.shorten(str(value), _LONGEST_ANSWER)


def _verdict(function: Callable[..., Any], cases: list[_Case]) -> str:
    for case in cases:
        try:
            answer = function(*copy.deepcopy(case.arguments))
        except NotImplementedError:
            return "Not written yet."
        except Exception as error:  # the student's own, which should not stop the other exercises
            return f"Not yet. For {case.about}, it raised {type(error).__name__}: {error}"
        if not _equals(answer, case.expected):
            return f"Not yet. For {case.about}, it gave {_brief(answer)}; expected {_brief(case.expected)}."
    return f"Right in all {len(cases)} cases."


def _checked(function: Callable[..., Any], cases: list[_Case]) -> Shown:
    verdict = _verdict(function, cases)
    return Shown(verdict, f"**{as_text(verdict)}**")


def _columns(start: int, stop: int) -> np.ndarray:
    """A mask of 4×10 pixels that covers these columns."""
    mask = np.zeros((4, 10), bool)
    mask[:, start:stop] = True
    return mask


def check_dice(dice: Callable[[np.ndarray, np.ndarray], float]) -> Shown:
    """Check a function from two bool masks (H, W) to their Dice coefficient, against the kit's scorer."""
    masks = {
        "two equal masks": (_columns(0, 4), _columns(0, 4)),
        "masks that do not touch": (_columns(0, 4), _columns(6, 10)),
        "masks of 16 pixels each that share 8": (_columns(0, 4), _columns(2, 6)),
        "a mask of 8 pixels inside one of 32": (_columns(0, 2), _columns(0, 8)),
        "an empty prediction of a lesion": (_columns(0, 0), _columns(0, 4)),
        "two empty masks": (_columns(0, 0), _columns(0, 0)),
    }
    return _checked(dice, [_Case(about, pair, score(*pair)["DC"]) for about, pair in masks.items()])


def _strips(*lefts: float) -> np.ndarray:
    """Boxes of 10×10 pixels in a row."""
    return np.array([[left, 0, left + 10, 10] for left in lefts], float).reshape(-1, 4)


def check_nms(nms: Callable[[np.ndarray, np.ndarray, float], list[int]]) -> Shown:
    """Check a function from boxes (N, 4), scores (N,) and an IoU to the indices that are kept, against OpenCV's."""
    inputs = {
        "two boxes far apart, the second the better": (_strips(0, 50), np.array([0.6, 0.9]), 0.5),
        "two boxes that are nearly the same": (_strips(0, 1), np.array([0.6, 0.9]), 0.5),
        "three boxes, of which the last overlaps only a dropped one": (
            _strips(0, 4, 8),
            np.array([0.9, 0.8, 0.7]),
            0.3,
        ),
        "two boxes whose IoU equals the limit": (_strips(0, 6), np.array([0.9, 0.8]), 0.25),
        "the made-up boxes of demo 11": (*made_up_boxes(np.array([100.0, 80, 260, 200])), 0.5),
        "no boxes": (_strips(), np.empty(0), 0.5),
    }
    return _checked(nms, [_Case(about, given, kept_by_nms(*given)) for about, given in inputs.items()])


def check_grubbs_bound(grubbs_bound: Callable[[int, float], float]) -> Shown:
    """Check a function from a sample's size and α to Grubbs' bound, against the one that LF-SLIC uses."""
    cases = []
    for size, alpha in ((10, 0.05), (3, 0.05), (30, 0.01), (10, 0.91)):
        cases.append(_Case(f"M = {size} and α = {alpha}", (size, alpha), labelling.grubbs_bound(size, alpha)))
    return _checked(grubbs_bound, cases)


def check_is_outlier(is_outlier: Callable[[float, np.ndarray, float], bool]) -> Shown:
    """Check a function that says whether a grey level is an outlier from a sample (M,) at the level α."""
    skin = np.array([196.0, 203, 199, 207, 192, 201])
    cases = []
    for alpha in (0.05, 0.91):
        reach = float(labelling.grubbs_bound(len(skin), alpha)) * skin.std(ddof=1)
        for share in (0, -2, -1 - _NEAR, -1 + _NEAR, 1 - _NEAR, 1 + _NEAR):
            level = skin.mean() + share * reach
            about = f"the level {level:.1f}, the sample {skin.astype(int).tolist()} and α = {alpha}"
            cases.append(_Case(about, (level, skin, alpha), abs(share) > 1))
    return _checked(is_outlier, cases)
