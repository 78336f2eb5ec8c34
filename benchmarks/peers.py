"""What a user would pick instead. Networks that are only timed have random weights."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch

from skinrepro.learning.augment import augment
from skinrepro.learning.backbones import imagenet_weights
from skinrepro.learning.device import CPU, as_batch, autocast, best_device, normalised, precision
from skinrepro.learning.network import Network, jaccard_losses, soft_jaccard

_LOWE_RATIO = 0.8  # a match counts if it is this much nearer than the next best


def _as_tensor(image: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(image).permute(2, 0, 1) / 255


def precisions() -> dict[str, torch.dtype]:
    """The U-Net runs in fp32, as the shipped model does, and also in bf16 if this processor computes in it."""
    return {"fp32": torch.float32} | ({"bf16": torch.bfloat16} if precision(CPU) == torch.bfloat16 else {})


@cache
def _unet(dtype: torch.dtype) -> torch.nn.Module:
    import segmentation_models_pytorch as smp

    return smp.Unet("resnet34", encoder_weights=None).eval().to(dtype, memory_format=torch.channels_last)


@torch.inference_mode()
def unet_mask(image: np.ndarray, dtype: torch.dtype = torch.float32) -> np.ndarray:
    """The ResNet-34 U-Net at 256×192, with the mask brought back to the image's size."""
    small = cv2.resize(image, (256, 192), interpolation=cv2.INTER_AREA)
    logits = _unet(dtype)(_as_tensor(small)[None].to(dtype)).float()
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
        """Train on one batch. The schedule counts its own steps."""
        batch, truth = augment(as_batch(images, self.device), as_batch(masks, self.device), strength=0.5)
        with autocast(self.device):
            logits = self.train().unet(normalised(batch))
        losses = jaccard_losses(logits.float(), truth)
        self.optimiser.zero_grad()
        sum(losses.values()).backward()
        self.optimiser.step()
        self.cycle.step()

    def overlap(self, images: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
        found = self.unet(normalised(images)) > 0
        return soft_jaccard(found.float(), masks)


def read(path: Path) -> np.ndarray:
    """OpenCV's decoding, in its BGR order."""
    return np.asarray(cv2.imread(str(path)))


def _sift(image: np.ndarray) -> tuple:
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    enhanced = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(grey)
    return cv2.SIFT.create(4000, contrastThreshold=0.01).detectAndCompute(enhanced, None)


def _similarity(before: np.ndarray, after: np.ndarray) -> np.ndarray | None:
    """The transform (2, 3) that RANSAC fits to the SIFT matches, or None if they are too few."""
    before_points, before_descriptors = _sift(before)
    after_points, after_descriptors = _sift(after)
    neighbours = cv2.BFMatcher().knnMatch(before_descriptors, after_descriptors, k=2)
    matches = [best for best, second in neighbours if best.distance < _LOWE_RATIO * second.distance]
    if len(matches) < 3:
        return None
    sources = np.array([before_points[match.queryIdx].pt for match in matches], np.float32)
    targets = np.array([after_points[match.trainIdx].pt for match in matches], np.float32)
    transform, _ = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=4)
    return transform


def sift_and_unets(paths: tuple[Path, Path], dtype: torch.dtype) -> tuple:
    """SIFT after CLAHE with 4000 points, a RANSAC similarity, and a U-Net mask of each visit."""
    before, after = map(read, paths)
    return _similarity(before, after), [unet_mask(before, dtype), unet_mask(after, dtype)]


def stock_faster_rcnn() -> Callable[[np.ndarray], object]:
    """torchvision's Faster R-CNN at 512×512, as a function from an image to its boxes."""
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    model = fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=2, min_size=512, max_size=512).eval()

    @torch.inference_mode()
    def find_boxes(image: np.ndarray) -> object:
        return model([_as_tensor(image)])

    return find_boxes


def fast_slic(image: np.ndarray) -> np.ndarray:
    """1000 superpixels from the fast-slic package."""
    from fast_slic.avx2 import SlicAvx2

    return SlicAvx2(num_components=1000, compactness=10).iterate(image)


def scikit_slic(image: np.ndarray) -> np.ndarray:
    """1000 superpixels from scikit-image."""
    from skimage.segmentation import slic

    return slic(image, 1000)
