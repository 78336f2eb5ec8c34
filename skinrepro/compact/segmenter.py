"""The shipped model as a function from an image to an outline."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from skinrepro.compact.fusion import fuse
from skinrepro.compact.settings import CompactSettings
from skinrepro.imaging.outline import Outline
from skinrepro.imaging.sizes import Size, resize, size_of, with_long_side
from skinrepro.learning import weights
from skinrepro.learning.device import as_batch, device_for_threads
from skinrepro.learning.network import MIRRORS, mirrored_mean
from skinrepro.learning.records import SHIPPED_WEIGHTS

SHIPPED_MODEL = SHIPPED_WEIGHTS / "default.safetensors"
THRESHOLD = 0.4  # of the default method; chosen on the validation images and fold 0


class CompactSegmenter:
    """The `default` method: the mean of the network's view of the image, and of the image turned by 180°."""

    def __init__(self, path: Path) -> None:
        self.path, self.network = path, weights.load(path, CompactSettings).to(device_for_threads())
        fuse(self.network)

    def __reduce__(self) -> tuple:
        """Fused layers cannot be pickled, so another process loads the file itself."""
        return (shipped, ()) if self.path == SHIPPED_MODEL else (CompactSegmenter, (self.path,))

    def _input_size(self, size: Size) -> Size:
        """As many pixels as in training, in a shape near the image's own."""
        ratio = size[0] / size[1]
        ratio = min(max(ratio / 1.15, 1), 4) if ratio > 1 else max(min(ratio * 1.15, 1), 1 / 4)
        side = np.sqrt(np.prod(self.network.settings.size))
        return 16 * round(side * ratio**0.5 / 16), 16 * round(side / ratio**0.5 / 16)

    @torch.inference_mode()
    def chances(self, images: list[np.ndarray], mirrors: tuple = MIRRORS[:1]) -> np.ndarray:
        """Each pixel's chance of being lesion (N, h, w), for images of one shape."""
        size = self._input_size(size_of(images[0]))
        batch = as_batch(np.stack([resize(image, size) for image in images]), self.network.device)
        return mirrored_mean(self.network, batch, mirrors)[:, 0].cpu().numpy()

    def __call__(self, image: np.ndarray) -> Outline:
        chance = resize(self.chances([image], MIRRORS[::3])[0], with_long_side(size_of(image), 256))
        return Outline.of(cv2.GaussianBlur(chance, (0, 0), 1.5), THRESHOLD)


@cache
def shipped() -> CompactSegmenter:
    return CompactSegmenter(SHIPPED_MODEL)
