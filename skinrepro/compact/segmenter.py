"""The shipped model as functions from an image to an outline: the methods `default` and `tight`."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from pkgutil import resolve_name

import cv2
import numpy as np

from skinrepro.compact.confidence import expected_scores, signs_of
from skinrepro.compact.engine import Engine, Graph, Look, onnx_file
from skinrepro.compact.settings import DEFAULT, TIGHT, CompactSettings, StudentSettings
from skinrepro.imaging.masks import box_of, grow
from skinrepro.imaging.outline import NO_LESION, Outline, Segmenter
from skinrepro.imaging.sizes import Size, resize, size_of, with_long_side
from skinrepro.learning.records import SHIPPED_WEIGHTS, read_arrays, read_weights_record
from skinrepro.learning.settings import settings_in
from skinrepro.support.errors import UsageError
from skinrepro.support.files import Stamp, stamp

SHIPPED_MODEL = SHIPPED_WEIGHTS / "default.safetensors"
SECOND_LESION = "a second lesion seems to be in view, and only one is outlined"
MAYBE_LESION = "the model is unsure whether there is a lesion"

# Chosen on ISIC 2017's validation images, with the caveats in docs/results.md; the tight one on their tighter half.
THRESHOLD = 0.4
TIGHT_THRESHOLD = 0.5
PRESENT_FROM = 1.0  # the logit from which there is a lesion, wherever it lies
CENTRAL_PRESENT_FROM = -2.0  # photographs are aimed at their lesion, so in the middle a hint of one is enough
FOREIGN_FROM = -3.5  # a logit

_MIDDLE = np.array([[0.4, 0.4], [0.6, 0.6]])  # its corners, as shares of the picture's sides
_OUTLINE_SIDE_PX = 256  # the long side at which the default chances are smoothed and cut
_SMOOTHING_PX = 1.0
_EDGE_SIDE_PX = 512  # and that at which the tight ones are cut, so that a close-up keeps its detail
_CLOSE_UP_CONTEXT = 1.8  # a close-up's sides, as a multiple of the lesion's
_CLOSE_UP_SIDES = (0.25, 0.7)  # as shares of the picture's: the least, and the most that is worth a second look
_CLOSE_UP_SHARE = 0.5  # of the tight map; the rest is from the look at the whole picture, which has the context
_FAINTEST_PEAK = 0.2  # a fainter map is cut as if it peaked here
_STRAY_CHANCE = 0.1  # patches above this that lie apart from the lesion are left out of the tight outline
_SECOND_SHARE = 0.1  # of the lesion's area: another piece must be so large to be mentioned,
_SECOND_CHANCE = 0.7  # so sure,
_SECOND_GAP_PX = 4  # and so far away


@dataclass(frozen=True)
class Finding:
    """An outline, with the signs from which its confidence is worked out."""

    outline: Outline
    signs: np.ndarray


def chances_of(logits: np.ndarray) -> np.ndarray:
    """The logistic function, in a form that can't overflow."""
    return (1 + np.tanh(logits / 2)) / 2


def _finding(chance: np.ndarray, threshold: float, look: Look, weights: np.ndarray) -> Finding:
    """Cut a map of chances. The threshold is a share of its peak, so that a faint lesion gets an outline too."""
    peak = max(float(chance.max()), _FAINTEST_PEAK)
    outline = Outline.of(chance, threshold * peak)
    signs = signs_of(outline.confidence, look.quality)
    confidence = float(expected_scores(signs, weights)) if outline.shows_lesion else 0.0
    return Finding(replace(outline, confidence=confidence), signs)


def _has_lesion(look: Look) -> bool:
    logits = look.logits[TIGHT]  # only this map has learnt to stay empty on plain skin
    covers_the_middle = bool((_within(logits, _MIDDLE) > 0).any())
    return look.presence >= (CENTRAL_PRESENT_FROM if covers_the_middle else PRESENT_FROM)


def _shows_a_second(chance: np.ndarray, lesion: np.ndarray) -> bool:
    elsewhere = (chance > _SECOND_CHANCE) & ~grow(lesion, _SECOND_GAP_PX)
    _, _, pieces, _ = cv2.connectedComponentsWithStats(elsewhere.astype(np.uint8))
    return bool((pieces[1:, cv2.CC_STAT_AREA] > _SECOND_SHARE * lesion.sum()).any())


def _close_up(lesion: np.ndarray) -> np.ndarray | None:
    """The corners (2, 2) of a window around a lesion, as shares of the picture's sides; None for a large one."""
    corners = box_of(lesion).reshape(2, 2) / size_of(lesion)
    least, most = _CLOSE_UP_SIDES
    side = max(_CLOSE_UP_CONTEXT * (corners[1] - corners[0]).max(), least)
    if side > most:
        return None
    first = (corners.mean(axis=0) - side / 2).clip(0, 1 - side)
    return np.array([first, first + side])


def _within(pixels: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """A view of the window with these corners."""
    (left, top), (right, bottom) = (corners * size_of(pixels)).round().astype(int)
    return pixels[top:bottom, left:right]


class Model:
    """A trained student. One look at a picture gives the default outline, and a closer one the tight outline.

    Args:
        graph: Its operations.
        tensors: Its weights, with what `finishing.py` has measured.
        size: Of its input.
        path: The file that it came from, if any.
    """

    def __init__(self, graph: Graph, tensors: dict[str, np.ndarray], size: Size, path: Path | None = None) -> None:
        self.path = path
        self.engine = Engine(partial(onnx_file, graph, tensors), size)
        self.confidence_weights = tensors["confidence_weights"].astype(float)
        self.strange_from = tensors["strange_from"].item()

    def __reduce__(self) -> tuple:
        """OpenCV's networks cannot be pickled, so another process loads the file itself."""
        if self.path == SHIPPED_MODEL:  # which may lie elsewhere on that process's machine
            return model_in, ()
        return model_in, (self.path,)

    def default_finding(self, image: np.ndarray, look: Look) -> Finding:
        """The outline as ISIC's clinicians would draw it."""
        size = with_long_side(size_of(image), _OUTLINE_SIDE_PX)
        chance = resize(chances_of(look.logits[DEFAULT]), size)
        chance = cv2.GaussianBlur(chance, (0, 0), _SMOOTHING_PX)
        found = _finding(chance, THRESHOLD, look, self.confidence_weights[DEFAULT])
        outline = found.outline if _has_lesion(look) else NO_LESION
        if CENTRAL_PRESENT_FROM <= look.presence < PRESENT_FROM:
            outline = replace(outline, note=MAYBE_LESION)
        elif outline.shows_lesion and _shows_a_second(chance, outline.level > 0.5):
            outline = replace(outline, note=SECOND_LESION)
        return replace(found, outline=outline)

    def tight_finding(self, image: np.ndarray, look: Look | None, rough: Outline) -> Finding:
        """The visible edge of the lesion that `rough` outlines. A small lesion is looked at again, close up.

        Args:
            image: RGB uint8 (H, W, 3).
            look: At the whole image, if there has been one.
            rough: Says where the lesion is. Pigment elsewhere is left out.
        """
        size = with_long_side(size_of(image), _EDGE_SIDE_PX)
        lesion = rough.mask(size)
        if not lesion.any():
            return Finding(NO_LESION, signs_of(0, 0))
        look = look or self.engine.look(image)
        logits = resize(look.logits[TIGHT], size).copy()
        corners = _close_up(lesion)
        if corners is not None:
            window = _within(logits, corners)
            closer = self.engine.look(_within(image, corners)).logits[TIGHT]
            closer = resize(closer, size_of(window))
            window += _CLOSE_UP_SHARE * (closer - window)  # a view, so this changes `logits`
        chance = chances_of(logits)

        count, pieces = cv2.connectedComponents((chance > _STRAY_CHANCE).astype(np.uint8))
        pixels_in_lesion = np.bincount(pieces[lesion], minlength=count)
        is_elsewhere = pixels_in_lesion == 0
        chance[is_elsewhere[pieces]] = 0
        return _finding(chance, TIGHT_THRESHOLD, look, self.confidence_weights[TIGHT])

    def _judged(self, outline: Outline, look: Look) -> Outline:
        """Nothing is known of how well a strange picture is outlined, so its outline gets no confidence."""
        if look.strangeness < self.strange_from and look.foreign < FOREIGN_FROM:
            return outline
        return replace(outline, confidence=0.0, is_unfamiliar=True)

    def _tight(self, image: np.ndarray, look: Look, default: Outline) -> Outline:
        edge = self.tight_finding(image, look, default).outline
        if not edge.shows_lesion:  # no edge is visible, but that is no reason to deny the lesion
            return replace(default, confidence=0.0)
        return self._judged(replace(edge, note=default.note), look)

    def default(self, image: np.ndarray) -> Outline:
        """The default outline in an RGB uint8 image (H, W, 3) of any size. Its `edge` gives the tight one."""
        look = self.engine.look(image)
        outline = self._judged(self.default_finding(image, look).outline, look)
        return replace(outline, edge=partial(self._tight, image, look, outline))

    def tight(self, image: np.ndarray) -> Outline:
        """The tight outline in an RGB uint8 image (H, W, 3) of any size."""
        edge = self.default(image).edge
        assert edge is not None
        outline = edge()
        itself = partial(replace, outline)  # unlike a lambda, this can be pickled
        return replace(outline, edge=itself)

    def edge_of(self, image: np.ndarray, outline: Outline) -> Outline:
        """The tight outline of a lesion that another method, or a person, has outlined."""
        return self.tight_finding(image, None, outline).outline


@lru_cache(maxsize=3)
def _model(file: Stamp) -> Model:
    path = Path(file.path)
    size = settings_in(path, StudentSettings).size
    return Model(read_weights_record(path)["graph"], read_arrays(path), size, path)


def model_in(path: Path = SHIPPED_MODEL) -> Model:
    """The model in a weights file. It is loaded once, and again if the file changes."""
    return _model(stamp(path))


def _has_one_outline(path: Path) -> bool:
    return read_weights_record(path).get("kind") == CompactSettings.kind


def default_segmenter(path: Path) -> Segmenter:
    """The method `default`, from a student's weights or a base network's. The latter run in torch."""
    if _has_one_outline(path):
        return resolve_name("skinrepro.compact.base_segmenter:BaseSegmenter")(path)
    return model_in(path).default


def tight_segmenter(path: Path) -> Segmenter:
    """The method `tight`, from a student's weights."""
    if _has_one_outline(path):
        raise UsageError(f"{path} has no tight outline. Use it with the method default, or train or fine-tune anew.")
    return model_in(path).tight
