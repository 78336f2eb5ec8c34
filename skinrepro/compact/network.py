"""The base of the shipped model: the first stages of a ConvNeXt under a light pyramid decoder.

The encoder is written out here, under timm's parameter names, so that it can stop after any block and use a
depthwise convolution that trains faster.
"""

from collections import OrderedDict
from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.compact.augment import other_cameras, plain_skin, reframe
from skinrepro.compact.depthwise import Depthwise
from skinrepro.compact.settings import CompactSettings
from skinrepro.learning.backbones import imagenet_weights
from skinrepro.learning.boxes import picture_size
from skinrepro.learning.device import normalised
from skinrepro.learning.network import Losses, Network, conv_block, jaccard_losses, resized, soft_jaccard

_NORM_EPSILON = 1e-6  # ConvNeXt's
_FALSE_ALARM_WEIGHT = 0.3


def _channels_last(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1)


def _channels_first(features: Tensor) -> Tensor:
    return features.permute(0, 3, 1, 2)


class _ChannelNorm(nn.LayerNorm):
    """Layer norm over the channels of each pixel."""

    def __init__(self, width: int) -> None:
        super().__init__(width, eps=_NORM_EPSILON)

    def forward(self, features: Tensor) -> Tensor:
        return _channels_first(super().forward(_channels_last(features)))


class _Block(nn.Module):
    """A ConvNeXt block: mix across space, then across channels, and add the result to the input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv_dw = Depthwise(width)
        self.norm = nn.LayerNorm(width, eps=_NORM_EPSILON)
        layers = OrderedDict(fc1=nn.Linear(width, 4 * width), act=nn.GELU(), fc2=nn.Linear(4 * width, width))
        self.mlp = nn.Sequential(layers)
        self.gamma = nn.Parameter(torch.full((width,), 0.1))  # how much of each channel's change is added

    def forward(self, features: Tensor) -> Tensor:
        mixed = _channels_last(self.conv_dw(features))
        change = self.mlp(self.norm(mixed))
        changed = _channels_last(features).addcmul(change, self.gamma.to(change.dtype))
        return _channels_first(changed)


def _stage(inputs: int | None, width: int, depth: int) -> nn.Sequential:
    """`depth` blocks. Every stage but the first, which has no `inputs`, halves the picture before them."""
    downsample = nn.Sequential()
    if inputs:
        downsample.extend([_ChannelNorm(inputs), nn.Conv2d(inputs, width, 2, stride=2)])
    blocks = nn.Sequential(*(_Block(width) for _ in range(depth)))
    return nn.Sequential(OrderedDict(downsample=downsample, blocks=blocks))


def false_alarm_loss(logits: Tensor, masks: Tensor) -> Tensor:
    """Penalise the highest logit of each image that has no lesion.

    One bright spot is a false lesion, yet it hardly moves a loss that averages over the pixels.
    """
    highest = logits.amax(dim=(1, 2, 3))
    is_plain_skin = masks.amax(dim=(1, 2, 3)) == 0
    return _FALSE_ALARM_WEIGHT * (F.softplus(highest) * is_plain_skin).mean()


class Compact(Network):
    """A network that draws one outline. The shipped model starts from it, and learns from it."""

    settings: CompactSettings

    def __init__(self, settings: CompactSettings) -> None:
        super().__init__()
        self.settings = settings
        widths = settings.widths
        self.stem = nn.Sequential(nn.Conv2d(3, widths[0], 4, stride=4), _ChannelNorm(widths[0]))
        self.stages = nn.ModuleList()
        for inputs, width, depth in zip([None, *widths], widths, settings.depths, strict=False):
            self.stages.append(_stage(inputs, width, depth))

        narrow = settings.decoder_width
        self.lateral = nn.ModuleList(conv_block(width, narrow, kernel=1) for width in widths)
        self.context = nn.Sequential(nn.Linear(narrow, narrow), nn.GELU(), nn.Linear(narrow, narrow))
        self.merge = nn.ModuleList(conv_block(narrow, narrow) for _ in widths)
        self.logit = nn.Conv2d(narrow, 1, 1)

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.stem, self.stages]

    def load_pretrained(self) -> None:
        if not self.settings.backbone:
            return
        imagenet = imagenet_weights(self.settings.backbone)
        tensors = self.state_dict()
        for name, tensor in tensors.items():
            if name.startswith(("stem", "stages")):
                tensors[name] = imagenet[name].view(tensor.shape)
        self.load_state_dict(tensors)

    def encode(self, images: Tensor) -> list[Tensor]:
        """The features of images (N, 3, H, W) at a quarter, an eighth and a sixteenth of their size."""
        features = self.stem(normalised(images))
        levels = []
        for stage in self.stages:
            features = stage(features)
            levels.append(features)
        return levels

    def decode(self, levels: list[Tensor]) -> Tensor:
        """The encoder's levels, merged into narrow features at a quarter of the images' size."""
        levels = [lateral(level) for lateral, level in zip(self.lateral, levels, strict=True)]

        # The decoder starts from one vector for the whole picture, and adds each level from coarse to fine.
        whole_picture = levels[-1].mean(dim=(2, 3))
        features = self.context(whole_picture)[..., None, None]
        for merge, level in zip(self.merge, reversed(levels), strict=True):
            coarser = F.interpolate(features, level.shape[-2:], mode="bilinear")
            features = merge(level + coarser)
        return features

    def forward(self, images: Tensor) -> Tensor:
        """The lesion's logit (N, 1, H, W) in images (N, 3, H, W)."""
        logits = self.logit(self.decode(self.encode(images))).float()
        return F.interpolate(logits, images.shape[-2:], mode="bilinear")

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        settings = self.settings
        if settings.plain_skin:
            images, masks = plain_skin(images, masks, settings.plain_skin)
        images, masks = reframe(images, masks)
        images, masks = other_cameras(resized(images, settings.size), resized(masks, settings.size))

        logits = self(images)
        losses = jaccard_losses(logits, masks)
        if settings.plain_skin:
            losses["false alarm"] = false_alarm_loss(logits, masks)
        yield losses

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        logits = self(resized(images, self.settings.size))
        found = resized(logits, picture_size(masks)) > 0
        return soft_jaccard(found.float(), masks)
