"""A base network, which has one outline and no judgement, as a function from an image to that outline."""

import math
from pathlib import Path

import cv2
import numpy as np
import torch

from skinrepro.compact.settings import CompactSettings
from skinrepro.imaging.outline import Outline
from skinrepro.imaging.sizes import Size, resize, size_of, with_long_side
from skinrepro.learning import weights
from skinrepro.learning.device import as_batch, device_for_threads
from skinrepro.learning.network import AS_IS, HALF_TURN, mirrored_mean

THRESHOLD = 0.4  # chosen on the validation images and fold 0

_STRIDE_PX = 16  # the coarsest level's cell; the input's sides are multiples of it
_SQUEEZE = 1.15  # the input is this much nearer to a square than the image, so 4:3 comes out at the training size
_LONGEST_SHAPE = 4  # long side over short side
_OUTLINE_SIDE_PX = 256  # the long side at which the chances are smoothed and cut
_SMOOTHING_PX = 1.5


class BaseSegmenter:
    """The mean of the network's view of the image, and of the image turned by 180°.

    Args:
        path: The weights of `compact-base` or `compact-all`; in format 1, those of `compact` or `fine-tuned`.
    """

    def __init__(self, path: Path) -> None:
        self.network = weights.load(path, CompactSettings).to(device_for_threads())

    def _input_size(self, size: Size) -> Size:
        """As many pixels as in training, in a shape near the image's own."""
        width, height = size
        shape = max(width, height) / min(width, height)
        shape = min(max(shape / _SQUEEZE, 1), _LONGEST_SHAPE)
        square_side = math.sqrt(math.prod(self.network.settings.size))
        long_side = _STRIDE_PX * round(square_side * shape**0.5 / _STRIDE_PX)
        short_side = _STRIDE_PX * round(square_side / shape**0.5 / _STRIDE_PX)
        return (long_side, short_side) if width > height else (short_side, long_side)

    @torch.inference_mode()
    def __call__(self, image: np.ndarray) -> Outline:
        """The lesion's outline in one RGB uint8 image (H, W, 3) of any size."""
        small = resize(image, self._input_size(size_of(image)))
        batch = as_batch(small[None], self.network.device)
        chance = mirrored_mean(self.network, batch, (AS_IS, HALF_TURN))[0, 0].cpu().numpy()
        chance = resize(chance, with_long_side(size_of(image), _OUTLINE_SIDE_PX))
        smooth = cv2.GaussianBlur(chance, (0, 0), _SMOOTHING_PX)
        return Outline.of(smooth, THRESHOLD)
