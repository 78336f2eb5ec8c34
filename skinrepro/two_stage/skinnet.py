"""SkinNet: a U-Net of dense blocks around a dilated bottleneck (Vesal, section 2, "Skin Lesion Segmentation")."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.learning.boxes import crop, jittered, or_frame, paste, picture_size, true_boxes, widened
from skinrepro.learning.device import normalised
from skinrepro.learning.network import (
    AS_IS,
    MIRRORS,
    Losses,
    Network,
    conv_block,
    jaccard_losses,
    mirrored_mean,
    resized,
    soft_jaccard,
)
from skinrepro.support.errors import UsageError
from skinrepro.two_stage.settings import SkinNetSettings

LEVELS = 3  # paper: three dense blocks down, and three up
_TINY = 1e-6  # keeps 0/0 away from a class that is absent and not predicted


def dice_loss(probability: Tensor, masks: Tensor) -> Tensor:
    """The paper's loss (section 2, "Losses"): ζ = 1 − Σₖ (Σₙ yₙₖ ŷₙₖ) / (Σₙ yₙₖ + Σₙ ŷₙₖ).

    n runs over all the pixels of the batch, and k over background and lesion. The usual Dice has a factor 2, which
    the sum over the two classes makes up for: a perfect mask gives 0.

    Args:
        probability: ŷ of the lesion class, (N, 1, H, W).
        masks: y of the lesion class, (N, 1, H, W).
    """
    predicted = torch.cat([1 - probability, probability], dim=1)
    truth = torch.cat([1 - masks, masks], dim=1)
    pixels = (0, 2, 3)
    overlap = (predicted * truth).sum(pixels)
    total = (predicted + truth).sum(pixels)
    return 1 - (overlap / (total + _TINY)).sum()


class DenseBlock(nn.Module):
    """Each layer reads the block's input and every earlier layer; a 1×1 convolution sums them up.

    Args:
        inputs: Channels that come in.
        outputs: Channels that go out. Each layer adds half as many.
        layers: The number of 3×3 convolutions.
    """

    def __init__(self, inputs: int, outputs: int, layers: int) -> None:
        super().__init__()
        growth = outputs // 2
        self.layers = nn.ModuleList(conv_block(inputs + earlier * growth, growth) for earlier in range(layers))
        self.transition = conv_block(inputs + layers * growth, outputs, kernel=1)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            features = torch.cat([features, layer(features)], dim=1)
        return self.transition(features)


class SkinNet(Network):
    """SkinNet, for whole images or for the crops that a detector's boxes give."""

    settings: SkinNetSettings

    def __init__(self, settings: SkinNetSettings) -> None:
        super().__init__()
        if any(side % 2**LEVELS for side in settings.size):
            raise UsageError(f"SkinNet halves its input three times: {settings.size} must be multiples of 8.")
        self.settings = settings
        widths = [settings.width * 2**level for level in range(LEVELS)]

        channels = 3
        self.down = nn.ModuleList()
        for width in widths:
            self.down.append(DenseBlock(channels, width, settings.dense_layers))
            channels = width

        self.bottleneck = nn.ModuleList()
        for dilation in settings.dilations:
            self.bottleneck.append(conv_block(channels, 2 * widths[-1], dilation=dilation))
            channels = 2 * widths[-1]

        # On the way up, each level halves the channels from below, and joins them with its own from the way down.
        self.narrow = nn.ModuleList(conv_block(2 * width, width, kernel=1) for width in reversed(widths))
        self.up = nn.ModuleList(DenseBlock(2 * width, width, settings.dense_layers) for width in reversed(widths))
        self.classes = nn.Conv2d(widths[0], 2, 1)

    def forward(self, images: Tensor) -> Tensor:
        """The lesion's logit (N, 1, H, W) in images (N, 3, H, W). Its sigmoid is the softmax over the two classes."""
        features = normalised(images)
        skips = []
        for block in self.down:
            features = block(features)
            skips.append(features)
            features = F.max_pool2d(features, 2)

        # Each dilated layer sees further than the one before. Their sum holds both near and far context.
        contexts = []
        for layer in self.bottleneck:
            features = layer(features)
            contexts.append(features)
        features = sum(contexts[1:], start=contexts[0])

        for narrow, block, skip in zip(self.narrow, self.up, reversed(skips), strict=True):
            features = F.interpolate(narrow(features), scale_factor=2.0)
            features = block(torch.cat([features, skip], dim=1))

        background, lesion = self.classes(features).float().chunk(2, dim=1)
        return lesion - background

    def largest_parts(self) -> list[nn.Module]:
        return [self]

    def windows(self, boxes: Tensor, images: Tensor) -> Tensor:
        """What is cropped for boxes (N, 4): each with its margin, or the whole image where there is none."""
        return or_frame(widened(boxes, self.settings.margin), images)

    def _training_crops(self, images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Crop to the true boxes, each shaken by its own amount, which is `box_jitter` on average."""
        amounts = self.settings.box_jitter * 2 * torch.rand(len(masks), 1, device=masks.device)
        windows = self.windows(jittered(true_boxes(masks), amounts), images)
        return crop(images, windows, self.settings.size), crop(masks, windows, self.settings.size)

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        if self.settings.crops:
            images, masks = self._training_crops(images, masks)
        logits = self(resized(images, self.settings.size))
        masks = resized(masks, self.settings.size)
        if self.settings.loss == "dice":
            yield {"dice": dice_loss(logits.sigmoid(), masks)}
        else:
            yield jaccard_losses(logits, masks)

    def probability(self, images: Tensor, boxes: Tensor | None = None) -> Tensor:
        """The lesion's probability (N, 1, H, W) over the whole of each image (N, 3, H, W).

        Args:
            images: Floats from 0 to 1.
            boxes: One box an image (N, 4), in pixels. If they are given, the network sees only these crops, and
                the probability is 0 outside them.
        """
        frame = picture_size(images)
        mirrors = MIRRORS if self.settings.tidy else [AS_IS]
        if boxes is None:
            chances = mirrored_mean(self, resized(images, self.settings.size), mirrors)
            return resized(chances, frame)
        windows = self.windows(boxes, images)
        chances = mirrored_mean(self, crop(images, windows, self.settings.size), mirrors)
        return paste(chances, windows, frame)

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        boxes = true_boxes(masks) if self.settings.crops else None
        found = self.probability(images, boxes) > 0.5
        return soft_jaccard(found.float(), masks)
