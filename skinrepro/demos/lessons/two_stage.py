"""Demo 15: Vesal's two networks at work, with the weights that ship with the kit."""

from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from skinrepro.demos.lessons.detection import moved
from skinrepro.demos.scenes import Scene, once
from skinrepro.demos.sketch import BLUE, THIN_PX, WHITE, YELLOW, Sketch, enlarged
from skinrepro.demos.view import View
from skinrepro.imaging.boxes import paired_iou
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.methods import SHIPPED_FILES
from skinrepro.support.errors import InputError

if TYPE_CHECKING:
    from skinrepro.two_stage.detector import Detector
    from skinrepro.two_stage.pipeline import TwoStage

_NO_BOX = "No region scores enough, so SkinNet is given the whole image."


class _Detection(NamedTuple):
    """What the first stage made of an image. Boxes are in that image's pixels."""

    proposals: np.ndarray  # (R, 4), in the RPN's order
    refined: np.ndarray  # (R, 4)
    scores: np.ndarray  # (R,), the RCNN's
    chosen: np.ndarray | None  # (4,), or None if no region scores enough


@cache
def _networks() -> TwoStage:
    if not find_spec("torch"):
        raise InputError(
            "This demo needs torch, which the light set-up leaves out: `pip install torch torchvision timm`."
        )
    from skinrepro.two_stage.pipeline import two_stage

    return two_stage(SHIPPED_FILES["detector"], SHIPPED_FILES["skinnet-crops"])


def _detection(image: np.ndarray) -> _Detection:
    networks = _networks()
    import torch

    from skinrepro.learning.device import as_batch, autocast

    detector = cast("Detector", networks.detector)
    images = as_batch(resize(image, networks.size)[None], detector.device)
    with torch.inference_mode(), autocast(detector.device):
        proposals, refined = detector.regions(images)
        box = detector.final_boxes(images, refined)[0, :4].cpu().numpy()

    input_to_image = np.tile(np.divide(size_of(image), detector.settings.size), 2)
    return _Detection(
        proposals=proposals.boxes[proposals.valid].float().cpu().numpy() * input_to_image,
        refined=refined.boxes[proposals.valid].float().cpu().numpy() * input_to_image,
        scores=refined.scores[proposals.valid].float().cpu().numpy(),
        chosen=box * np.tile(np.divide(size_of(image), networks.size), 2) if box.any() else None,
    )


def first_stage(scene: Scene, proposal: int) -> View:
    """One of the RPN's proposals and what the RCNN makes of it, beside the box that the detector ends with.

    Args:
        scene: The image.
        proposal: Which one to follow, from 1 (the RPN's best). Any number past the last shows the last.
    """
    found = once(_detection, scene)
    count = len(found.proposals)
    index = min(proposal, count) - 1
    one = Sketch(scene.image).boxes(found.proposals[index], WHITE).boxes(found.refined[index], YELLOW)
    every = Sketch(scene.image).boxes(found.proposals, WHITE, THIN_PX)
    text = f"The RCNN gives this proposal a lesion score of {found.scores[index]:.2f}."

    if scene.truth.any():
        every.boxes(box_of(scene.truth), BLUE)
    if found.chosen is None:
        text += f" {_NO_BOX}"
    else:
        every.boxes(found.chosen, YELLOW)
    if found.chosen is not None and scene.truth.any():
        text += f" The final box has IoU {paired_iou(box_of(scene.truth), found.chosen):.2f}."

    pictures = {f"Proposal {index + 1} of {count}": one.pixels, "All proposals, and the final box": every.pixels}
    key = {"the RPN's proposal": WHITE, "refined by the RCNN": YELLOW, f"{scene.whose} box": BLUE}
    return View(pictures, text, key, highest={"proposal": count})


def second_stage(scene: Scene, shift: float, zoom: float) -> View:
    """The crop that SkinNet is given, its chances, and the mask.

    Args:
        scene: The image.
        shift: How far the detector's box is moved to the right, as a share of its width.
        zoom: The factor by which its sides are scaled.
    """
    networks = _networks()
    size = size_of(scene.image)
    detected = once(_detection, scene).chosen
    box = moved(np.array([0, 0, *size]) if detected is None else detected, shift, zoom, size)
    left, top, right, bottom = box.astype(int)
    if left == right or top == bottom:
        raise InputError("The box has left the image. Move it back.")

    images = resize(scene.image, networks.size)[None]
    (outline,) = networks.within(images, box[None] * np.tile(np.divide(networks.size, size), 2))
    mask = outline.mask(size)

    inside = np.s_[top:bottom, left:right]
    square = (max(size), max(size))
    chances = resize(resize(outline.level, size)[inside], square)
    result = Sketch(scene.image).boxes(box, WHITE).outline(scene.truth, BLUE).outline(mask, YELLOW)
    pictures = {
        "The crop": enlarged(resize(scene.image[inside], square)),
        "Chance of lesion": enlarged(np.dstack([(255 * chances.clip(0, 1)).astype(np.uint8)] * 3)),
        "The mask": result.pixels,
    }

    sentences = [_NO_BOX] if detected is None else []
    sentences.append(f"The mask covers {mask.mean():.0%} of the image.")
    if scene.truth.any():
        sentences.append(f"Its JI is {score(mask, scene.truth)['JI']:.2f}.")
    return View(
        pictures, " ".join(sentences), {"box": WHITE, "SkinNet's border": YELLOW, f"{scene.whose} border": BLUE}
    )
