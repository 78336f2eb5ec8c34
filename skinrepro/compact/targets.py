"""Training targets for two outlines.

A target is a uint8 map (H, W, 4) of chances, from 0 to 255. Its channels are the default outline, the tight outline,
whether the tight one is known, and the mask as it was drawn. The student knows both outlines of every picture of skin,
so for it the third channel tells skin from anything else.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch

from skinrepro.compact.foreign import PHOTOGRAPHS, foreign_pictures
from skinrepro.compact.settings import DEFAULT, IS_KNOWN, TIGHT
from skinrepro.compact.tightness import is_tight
from skinrepro.imaging.sizes import size_of
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.device import as_batch, autocast
from skinrepro.learning.network import AS_IS, HALF_TURN, Network, mirrored_mean, resized
from skinrepro.support.parallel import progress

Chances = Callable[[np.ndarray], np.ndarray]  # from images (N, H, W, 3) to the two outlines' chances (N, 2, H, W)

_BATCH = 8
_FOREIGN_SHARE = 0.07
# The drawn mask's share of the default target and of the tight one. The teachers have averaged many clinicians' habits,
# but a tight mask has notches that they do not draw.
DISTILLING = (0.25, 0.6)
_TRANSFORMER_SHARE = 0.6  # of the teachers' default outline; the rest is the base network's


def _packed(default: np.ndarray, tight: np.ndarray, tight_is_known: bool, drawn: np.ndarray) -> np.ndarray:
    planes = np.dstack(np.broadcast_arrays(default, tight, tight_is_known, drawn))
    return (planes * 255.0).round().astype(np.uint8)


def as_drawn(data: Stack) -> Stack:
    """The teacher's targets: every mask teaches the default outline, and a tight mask the tight one as well."""
    pairs = zip(data.images, data.masks, strict=True)
    return Stack(data.images, np.stack([_packed(mask, mask, is_tight(image, mask), mask) for image, mask in pairs]))


@torch.inference_mode()
def chances_by(network: Network, logits_of: Callable, images: np.ndarray) -> np.ndarray:
    """A network's chances (N, outlines, H, W) for images (N, H, W, 3): the mean of each as it is and turned by 180°."""
    batch = resized(as_batch(images, network.device), network.settings.size)
    with autocast(network.device):
        chances = mirrored_mean(logits_of, batch, (AS_IS, HALF_TURN))
    return resized(chances.float(), size_of(images[0])).cpu().numpy()


def pair_of(transformer: Network, base: Network) -> Chances:
    """The two teachers together. Only the transformer knows the tight outline."""

    def chances(images: np.ndarray) -> np.ndarray:
        both = chances_by(transformer, transformer, images)
        by_base = chances_by(base, base, images)[:, DEFAULT]
        both[:, DEFAULT] = _TRANSFORMER_SHARE * both[:, DEFAULT] + (1 - _TRANSFORMER_SHARE) * by_base
        return both

    return chances


def _blended(image: np.ndarray, mask: np.ndarray, taught: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    default_share, tight_share = shares
    if not is_tight(image, mask):
        tight_share = 0
    default = default_share * mask + (1 - default_share) * taught[DEFAULT]
    tight = tight_share * mask + (1 - tight_share) * taught[TIGHT]
    return _packed(default, tight, True, mask)


def as_taught(data: Stack, teachers: Chances, shares: tuple[float, float]) -> Stack:
    """The student's targets: each drawn mask, blended with the teachers' outlines.

    Args:
        data: Images with bool masks. A picture whose mask is empty has no lesion, whatever the teachers say.
        teachers: They give both outlines of a batch.
        shares: The drawn mask's share of the default target and, if it is a tight mask, of the tight target.
    """
    targets = np.zeros((*data.masks.shape, 4), np.uint8)
    targets[..., IS_KNOWN] = 255
    with_lesion = np.flatnonzero(data.masks.any(axis=(1, 2)))
    for start in progress(range(0, len(with_lesion), _BATCH), "asking the teachers"):
        batch = with_lesion[start : start + _BATCH]
        for index, taught in zip(batch, teachers(data.images[batch]), strict=True):
            targets[index] = _blended(data.images[index], data.masks[index], taught, shares)
    return Stack(data.images, targets)


def with_foreign(taught: Stack, photographs: Sequence[str] = PHOTOGRAPHS) -> Stack:
    """The student's pictures and targets, followed by collages and pieces of these `photographs`, which are no skin."""
    count = math.ceil(_FOREIGN_SHARE * len(taught))
    size = size_of(taught.images[0])
    foreign = foreign_pictures(count, size, photographs)
    nothing = np.zeros((count, *taught.masks.shape[1:]), np.uint8)
    return replace(
        taught, images=np.concatenate([taught.images, foreign]), masks=np.concatenate([taught.masks, nothing])
    )
