"""Vesal's two stages, trained and joined into a function from an image to an outline (section 2)."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
import torch

from skinrepro.imaging.outline import Outline
from skinrepro.imaging.sizes import Size, resize
from skinrepro.learning import weights
from skinrepro.learning.device import as_batch, autocast, device_for_threads
from skinrepro.learning.network import Network
from skinrepro.learning.records import read_weights_record
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings

if TYPE_CHECKING:
    from skinrepro.two_stage.skinnet import SkinNet

NO_BOX = "no box: the whole image was used"


@torch.inference_mode()
def detect(detector: Network, images: np.ndarray) -> np.ndarray:
    """The first stage: find the lesion in RGB uint8 images (N, H, W, 3).

    Returns:
        Rows (N, 5) of left, top, right and bottom in pixels, and the score. Zeros mean that nothing was found.
    """
    with autocast(detector.device):
        found = detector(as_batch(images, detector.device))
    return found.cpu().numpy()


class TwoStage:
    """Find a box, then segment inside it. With no detector it is SkinNet alone.

    Args:
        skinnet: SkinNet's weights file.
        detector: The detector's weights file.

    Attributes:
        size: The width and height that the training images were resized to. Every image is resized to it first.
    """

    def __init__(self, skinnet: Path, detector: Path | None = None) -> None:
        device = device_for_threads()
        self.skinnet = cast("SkinNet", weights.load(skinnet, SkinNetSettings).to(device))
        self.detector = weights.load(detector, DetectorSettings).to(device) if detector else None
        self.size: Size = tuple(read_weights_record(skinnet)["about"]["size"])

    @torch.inference_mode()
    def within(self, images: np.ndarray, boxes: np.ndarray | None) -> list[Outline]:
        """The second stage: segment each image inside its box.

        Args:
            images: RGB uint8 images (N, H, W, 3).
            boxes: One box an image (N, 4), in pixels. For a box of zeros the whole image is used, and the outline's
                note says so. None is for a SkinNet that was trained on whole images.
        """
        device = self.skinnet.device
        windows = None if boxes is None else torch.tensor(boxes, dtype=torch.float32, device=device)
        with autocast(device):
            chances = self.skinnet.probability(as_batch(images, device), windows)

        outlines = []
        for index, chance in enumerate(chances[:, 0].cpu().numpy()):
            missed = boxes is not None and not boxes[index].any()
            outlines.append(Outline.of(chance, tidy=self.skinnet.settings.tidy, note=NO_BOX if missed else ""))
        return outlines

    def __call__(self, image: np.ndarray) -> Outline:
        """The lesion's outline in one RGB uint8 image (H, W, 3) of any size."""
        images = resize(image, self.size)[None]
        boxes = detect(self.detector, images)[:, :4] if self.detector else None
        return self.within(images, boxes)[0]


def two_stage(detector: Path, skinnet: Path) -> TwoStage:
    """The paper's "Faster-RCNN+SkinNet", from the two weights files."""
    return TwoStage(skinnet, detector)


def skinnet_alone(skinnet: Path) -> TwoStage:
    """The paper's "SkinNet", which sees the whole image."""
    return TwoStage(skinnet)
