"""SkinNet: a U-Net of dense blocks around a dilated bottleneck (Vesal, "Skin Lesion Segmentation")."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.imaging.sizes import Size
from skinrepro.learning import boxes as box
from skinrepro.learning.device import normalised
from skinrepro.learning.network import (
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


def dice_loss(probability: Tensor, masks: Tensor) -> Tensor:
    """The paper's loss: 1 − Σ over both classes of Σ y·ŷ / (Σ y + Σ ŷ). A perfect mask gives 0."""
    predicted, truth = torch.cat([1 - probability, probability], 1), torch.cat([1 - masks, masks], 1)
    return 1 - ((predicted * truth).sum((0, 2, 3)) / ((predicted + truth).sum((0, 2, 3)) + 1e-6)).sum()


class DenseBlock(nn.Module):
    """Each layer reads the block's input and every earlier layer; a 1×1 convolution sums them up."""

    def __init__(self, inputs: int, outputs: int, layers: int) -> None:
        super().__init__()
        growth = outputs // 2
        self.layers = nn.ModuleList(conv_block(inputs + n * growth, growth) for n in range(layers))
        self.transition = conv_block(inputs + layers * growth, outputs, kernel=1)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            features = torch.cat([features, layer(features)], 1)
        return self.transition(features)


class SkinNet(Network):
    settings: SkinNetSettings

    def __init__(self, settings: SkinNetSettings) -> None:
        super().__init__()
        if settings.size[0] % 8 or settings.size[1] % 8:
            raise UsageError(f"SkinNet halves its input three times: {settings.size} must be multiples of 8.")
        self.settings = settings
        widths, layers = [settings.width * 2**level for level in range(3)], settings.dense_layers
        self.down = nn.ModuleList(
            DenseBlock(inputs, width, layers) for inputs, width in zip([3, *widths[:-1]], widths, strict=True)
        )
        self.bottleneck = nn.ModuleList(
            conv_block(widths[-1] * (2 if n else 1), widths[-1] * 2, dilation=dilation)
            for n, dilation in enumerate(settings.dilations)
        )
        self.narrow = nn.ModuleList(conv_block(2 * width, width, kernel=1) for width in widths[::-1])
        self.up = nn.ModuleList(DenseBlock(2 * width, width, layers) for width in widths[::-1])
        self.classes = nn.Conv2d(widths[0], 2, 1)

    def forward(self, images: Tensor) -> Tensor:
        """The lesion's logit (N, 1, H, W). Its sigmoid is the softmax over the two classes."""
        features, skips = normalised(images), []
        for block in self.down:
            skips.append(block(features))
            features = F.max_pool2d(skips[-1], 2)
        reaches = []
        for layer in self.bottleneck:
            features = layer(features)
            reaches.append(features)
        features = sum(reaches[1:], reaches[0])
        for narrow, block in zip(self.narrow, self.up, strict=True):
            features = block(torch.cat([F.interpolate(narrow(features), scale_factor=2.0), skips.pop()], 1))
        return self.classes(features).float().diff(dim=1)

    def windows(self, boxes: Tensor, images: Tensor) -> Tensor:
        """What is cropped for these boxes: each with its margin, or the whole image where there is none."""
        return box.or_frame(box.widened(boxes, self.settings.margin), images)

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        size = self.settings.size
        if self.settings.crops:
            amount = self.settings.box_jitter * 2 * torch.rand(len(masks), 1, device=masks.device)
            windows = self.windows(box.jittered(box.true_boxes(masks), amount), images)
            images, masks = box.crop(images, windows, size), box.crop(masks, windows, size)
        logits, masks = self(resized(images, size)), resized(masks, size)
        if self.settings.loss == "dice":
            yield {"dice": dice_loss(logits.sigmoid(), masks)}
        else:
            yield jaccard_losses(logits, masks)

    def probability(self, images: Tensor, boxes: Tensor | None = None, size: Size | None = None) -> Tensor:
        """The lesion's probability over whole frames of `size`, read from `boxes` if they are given."""
        frame, mirrors = (images.shape[-1], images.shape[-2]), MIRRORS if self.settings.tidy else MIRRORS[:1]
        if boxes is None:
            chance = mirrored_mean(self, resized(images, self.settings.size), mirrors)
            return resized(chance, size or frame)
        windows = self.windows(boxes, images)
        chance = mirrored_mean(self, box.crop(images, windows, self.settings.size), mirrors)
        return box.paste(chance, windows, frame, size or frame)

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        boxes = box.true_boxes(masks) if self.settings.crops else None
        return soft_jaccard((self.probability(images, boxes) > 0.5).float(), masks)
