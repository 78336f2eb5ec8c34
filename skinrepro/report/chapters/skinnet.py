"""Plates of SkinNet's parts, and of the second stage. Each takes tensors for a batch of one."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import ndimage
from torch import Tensor

from skinrepro.imaging.scores import score
from skinrepro.report.chapters.detection import liveliest
from skinrepro.report.chapters.lesions import Lesion
from skinrepro.report.chapters.masks import FOUND_BORDER
from skinrepro.report.chapters.networks import INPUT_SIZE
from skinrepro.report.chapters.plates import SKY, TRUE_BORDER, WHITE, YELLOW, Pen, Plate
from skinrepro.report.style import Shown
from skinrepro.two_stage.skinnet import dice_loss

_BOX = Pen("box", SKY)
_LESION = "a chance of 1, in a map"
_SKIN = "a chance of 0"


def _pixels(images: Tensor) -> np.ndarray:
    """The one image of a batch (1, 3, H, W), as (H, W, 3)."""
    return images[0].permute(1, 2, 0).clamp(0, 1).numpy()


def dense_block(lesion: Lesion, crop: Tensor, added: Sequence[Tensor]) -> Shown:
    """A crop (1, 3, h, w), and one channel of the maps (1, C, h, w) that each layer of a dense block added."""
    plate = Plate("Inside the first dense block", lesion.name, [1] * (1 + len(added)), shape=1.0)
    plate.picture("the crop", _pixels(crop))
    channels_read = crop.shape[1]
    for number, maps in enumerate(added, 1):
        (channel,) = liveliest(maps, 1)
        plate.picture(f"layer {number} reads {channels_read}, adds {maps.shape[1]}", maps[0, channel])
        channels_read += maps.shape[1]
    plate.explain("a strong response, in one of the added channels", WHITE)
    return plate.shown()


def receptive_fields(dilations: Sequence[int]) -> Shown:
    """The cells that one cell depends on after each of a row of 3×3 convolutions with these dilations."""
    reach = sum(dilations) + 1
    side = 2 * reach + 1
    rows, columns = np.indices((side, side))
    chequer = np.where((rows + columns) % 2, 225, 245).astype(np.uint8)
    seen = np.zeros((side, side), bool)
    seen[reach, reach] = True

    plate = Plate("How far the bottleneck sees", "", [1] * len(dilations), shape=1.0)
    for dilation in dilations:
        kernel = np.zeros((2 * dilation + 1, 2 * dilation + 1), bool)
        kernel[::dilation, ::dilation] = True
        seen = ndimage.binary_dilation(seen, kernel)
        span = np.ptp(np.flatnonzero(seen.any(axis=0))) + 1
        picture = plate.picture(f"dilation {dilation}: {span}×{span} cells", np.dstack([chequer] * 3))
        picture.tint(seen, Pen("cells that reach the middle one", SKY))
        picture.dots(np.argwhere(kernel) - dilation + reach + 0.5, Pen("the nine that this layer reads", YELLOW, 1.4))
    return plate.shown()


def second_stage(lesion: Lesion, box: Tensor, crop: Tensor, chance: Tensor, mask: np.ndarray) -> Shown:
    """From a box to a mask.

    Args:
        lesion: The image.
        box: (1, 4), in pixels of the networks' input.
        crop: What SkinNet was given, (1, 3, h, w).
        chance: What it answered, (1, 1, h, w).
        mask: That answer, put back into the whole frame and cut at a half.
    """
    plate = Plate("From a box to a mask", lesion.name, [4, 3, 3, 4], shape=1.0)
    plate.picture("the box", lesion.image, INPUT_SIZE).boxes(box, _BOX)
    plate.picture("the crop", _pixels(crop))
    plate.picture("SkinNet's chances", chance[0, 0])
    plate.explain(_LESION, WHITE)
    pasted = plate.picture("pasted back", lesion.image)
    pasted.border(lesion.truth, TRUE_BORDER)
    pasted.border(mask, FOUND_BORDER)
    return plate.shown()


def losses(lesion: Lesion, answers: Mapping[str, Tensor], truth: Tensor) -> Shown:
    """Maps of chances (1, 1, H, W) by name, each with its Dice loss against the true mask (1, 1, H, W)."""
    plate = Plate("What the Dice loss makes of each answer", lesion.name, [1] * len(answers))
    for name, chance in answers.items():
        greys = _pixels(chance.expand(-1, 3, -1, -1))
        picture = plate.picture(f"{name}: {dice_loss(chance, truth):.2f}", greys)
        picture.border(lesion.truth, Pen("true border", YELLOW, 1.2, "dashed"))
    plate.explain(_LESION, WHITE)
    plate.explain(_SKIN, "black")
    return plate.shown()


def masks_in_boxes(lesion: Lesion, boxes: Mapping[str, Tensor], masks: Mapping[str, np.ndarray]) -> Shown:
    """Boxes (1, 4) in pixels of the networks' input, and the mask (H, W) found in each, both by the box's name."""
    plate = Plate("One SkinNet, several boxes", lesion.name, [1] * len(boxes))
    for name, box in boxes.items():
        picture = plate.picture(f"{name}: JI {score(masks[name], lesion.truth)['JI']:.2f}", lesion.image, INPUT_SIZE)
        picture.boxes(box, _BOX)
        picture.border(lesion.truth, TRUE_BORDER)
        picture.border(masks[name], FOUND_BORDER)
    return plate.shown()
