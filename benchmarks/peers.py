"""What a user would pick instead. The networks have random weights: only their speed is used."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch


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
