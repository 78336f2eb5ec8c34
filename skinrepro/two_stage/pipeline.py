"""Trained networks as functions from an image to an outline."""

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


class TwoStage:
    """Vesal's pipeline: find a box, then segment inside it. With no detector it is SkinNet alone."""

    def __init__(self, skinnet: Path, detector: Path | None = None) -> None:
        self.skinnet = cast("SkinNet", weights.load(skinnet, SkinNetSettings).to(device_for_threads()))
        self.detector = weights.load(detector, DetectorSettings).to(device_for_threads()) if detector else None
        self.size: Size = tuple(read_weights_record(skinnet)["about"]["size"])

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


def two_stage(detector: Path, skinnet: Path) -> TwoStage:
    return TwoStage(skinnet, detector)


def skinnet_alone(skinnet: Path) -> TwoStage:
    return TwoStage(skinnet)
