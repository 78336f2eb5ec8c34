"""What a user would pick instead. Networks that are only timed have random weights."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from skinrepro.learning.augment import augment
from skinrepro.learning.backbones import imagenet_weights
from skinrepro.learning.device import as_batch, autocast, best_device, normalised
from skinrepro.learning.network import Network, jaccard_losses, soft_jaccard


@cache
def _unet() -> torch.nn.Module:
    import segmentation_models_pytorch as smp

    return smp.Unet("resnet34", encoder_weights=None).eval()


@torch.inference_mode()
def unet_mask(image: np.ndarray) -> np.ndarray:
    """The ResNet-34 U-Net at 256×192, with the mask brought back to the image's size."""
    small = cv2.resize(image, (256, 192), interpolation=cv2.INTER_AREA)
    logits = _unet()(torch.from_numpy(small).permute(2, 0, 1)[None] / 255)
    return cv2.resize(logits[0, 0].numpy(), image.shape[1::-1]) > 0


class UNetRecipe(Network):
    """The U-Net as it is usually trained: an ImageNet encoder, AdamW in one cycle, and mixed precision."""

    def __init__(self, steps: int) -> None:
        import segmentation_models_pytorch as smp

        super().__init__()
        self.unet = smp.Unet("resnet34", encoder_weights=None)
        self.unet.encoder.load_state_dict(imagenet_weights("resnet34.tv_in1k"))
        self.to(best_device(), memory_format=torch.channels_last)
        self.optimiser = torch.optim.AdamW(self.parameters())
        self.cycle = torch.optim.lr_scheduler.OneCycleLR(self.optimiser, 1e-3, steps)

    def step(self, images: np.ndarray, masks: np.ndarray, _done: float) -> None:
        batch, truth = augment(as_batch(images, self.device), as_batch(masks, self.device), 0.5)
        with autocast(self.device):
            logits = self.train().unet(normalised(batch))
        self.optimiser.zero_grad()
        torch.stack(list(jaccard_losses(logits.float(), truth).values())).sum().backward()
        self.optimiser.step()
        self.cycle.step()

    def overlap(self, images: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        return soft_jaccard((self.unet(normalised(images)) > 0).float(), masks)


def read(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path)))


def sift_and_unets(paths: tuple[Path, Path]) -> tuple:
    """SIFT after CLAHE with 4000 points, a RANSAC similarity, and a U-Net mask of each visit."""
    images, sift = [read(path) for path in paths], cv2.SIFT.create(4000, contrastThreshold=0.01)
    greys = [cv2.createCLAHE(2.0, (8, 8)).apply(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)) for image in images]
    (first, a), (second, b) = (sift.detectAndCompute(grey, None) for grey in greys)
    good = [m for m, n in cv2.BFMatcher().knnMatch(a, b, k=2) if m.distance < 0.8 * n.distance]
    points = np.array([[first[m.queryIdx].pt, second[m.trainIdx].pt] for m in good], np.float32)
    fit = (
        cv2.estimateAffinePartial2D(points[:, 0].copy(), points[:, 1].copy(), ransacReprojThreshold=4)
        if len(good) > 2
        else None
    )
    return fit, [unet_mask(image) for image in images]


def stock_faster_rcnn() -> Callable[[np.ndarray], object]:
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    model = fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=2, min_size=512, max_size=512).eval()
    return torch.inference_mode()(lambda image: model([torch.from_numpy(image).permute(2, 0, 1) / 255]))


def fast_slic(image: np.ndarray) -> np.ndarray:
    from fast_slic.avx2 import SlicAvx2

    return SlicAvx2(num_components=1000, compactness=10).iterate(image)


def scikit_slic(image: np.ndarray) -> np.ndarray:
    from skimage.segmentation import slic

    return slic(image, 1000)
