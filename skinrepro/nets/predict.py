"""Trained networks as functions from an image to an outline."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np
import torch

from skinrepro.errors import UsageError
from skinrepro.files import SHIPPED_MODEL
from skinrepro.images import Size, resize, scaled, size_of
from skinrepro.nets import weights
from skinrepro.nets.device import as_batch, autocast, device_for_threads
from skinrepro.nets.fusion import fuse
from skinrepro.nets.network import MIRRORS, Network, mirrored_mean
from skinrepro.outline import Outline

if TYPE_CHECKING:
    from skinrepro.nets.skinnet import SkinNet

NO_BOX = "no box: the whole image was used"
THRESHOLD = 0.4  # of the default method; chosen on the validation images and fold 0


def _load(path: Path, kind: str) -> Network:
    network = weights.load(path).to(device_for_threads())
    if type(network).__name__ != kind:
        raise UsageError(f"{path} holds a {type(network).__name__} network; this method needs a {kind}.")
    return network


class TwoStage:
    """Vesal's pipeline: find a box, then segment inside it. With no detector it is SkinNet alone."""

    def __init__(self, skinnet: Path, detector: Path | None = None) -> None:
        self.skinnet = cast("SkinNet", _load(skinnet, "SkinNet"))
        self.detector = _load(detector, "Detector") if detector else None
        self.size: Size = tuple(weights.read_record(skinnet)["about"]["size"])

    @torch.inference_mode()
    def within(self, images: np.ndarray, found: np.ndarray | None) -> list[Outline]:
        """Segment images (N, H, W, 3) inside boxes (N, 4). A box of zeros means the whole image."""
        device = self.skinnet.device
        with autocast(device):
            windows = None if found is None else torch.tensor(found, dtype=torch.float32, device=device)
            chances = self.skinnet.probability(as_batch(images, device), windows)[:, 0].cpu().numpy()
        notes = [""] * len(images) if found is None else ["" if box.any() else NO_BOX for box in found]
        return [Outline.of(c, tidy=self.skinnet.settings.tidy, note=n) for c, n in zip(chances, notes, strict=True)]

    def __call__(self, image: np.ndarray) -> Outline:
        images = resize(image, self.size)[None]
        return self.within(images, detect(self.detector, images)[:, :4] if self.detector else None)[0]


@torch.inference_mode()
def detect(detector: Network, images: np.ndarray) -> np.ndarray:
    """(N, 5): each image's box and score; zeros where there is none."""
    with autocast(detector.device):
        return detector(as_batch(images, detector.device)).cpu().numpy()


class CompactSegmenter:
    """The `default` method: the mean of the network's view of the image, and of the image turned by 180°."""

    def __init__(self, path: Path) -> None:
        self.path, self.network = path, _load(path, "Compact")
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
        chance = resize(self.chances([image], MIRRORS[::3])[0], scaled(size_of(image), 256))
        return Outline.of(cv2.GaussianBlur(chance, (0, 0), 1.5), THRESHOLD)


@cache
def shipped() -> CompactSegmenter:
    return CompactSegmenter(SHIPPED_MODEL)
