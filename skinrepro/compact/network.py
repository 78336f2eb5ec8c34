"""The shipped model: the first stages of a ConvNeXt under a light pyramid decoder.

The encoder is written out here, under timm's parameter names, so that predicting needs torch alone:
importing timm would take longer than the first mask.
"""

from collections import OrderedDict
from collections.abc import Iterator

from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.compact.augment import other_cameras, plain_skin, reframe
from skinrepro.compact.depthwise import Depthwise
from skinrepro.compact.settings import CompactSettings
from skinrepro.learning.backbones import imagenet_weights
from skinrepro.learning.device import normalised
from skinrepro.learning.network import Losses, Network, conv_block, jaccard_losses, resized, soft_jaccard


class _ChannelNorm(nn.LayerNorm):
    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv_dw = Depthwise(width)
        self.norm = nn.LayerNorm(width, eps=1e-6)
        layers = {"fc1": nn.Linear(width, 4 * width), "act": nn.GELU(), "fc2": nn.Linear(4 * width, width)}
        self.mlp = nn.Sequential(OrderedDict(layers))
        self.gamma = nn.Parameter(self.norm.weight.detach() * 0.1)

    def forward(self, features: Tensor) -> Tensor:
        change = self.mlp(self.norm(self.conv_dw(features).permute(0, 2, 3, 1)))
        return features.permute(0, 2, 3, 1).addcmul(change, self.gamma.to(change.dtype)).permute(0, 3, 1, 2)


def _stage(inputs: int | None, width: int, depth: int) -> nn.Sequential:
    halve = [_ChannelNorm(inputs, eps=1e-6), nn.Conv2d(inputs, width, 2, stride=2)] if inputs else []
    blocks = nn.Sequential(*(_Block(width) for _ in range(depth)))
    return nn.Sequential(OrderedDict(downsample=nn.Sequential(*halve), blocks=blocks))


class Compact(Network):
    settings: CompactSettings

    def __init__(self, settings: CompactSettings) -> None:
        super().__init__()
        self.settings = settings
        widths, width = settings.widths, settings.decoder_width
        self.stem = nn.Sequential(nn.Conv2d(3, widths[0], 4, stride=4), _ChannelNorm(widths[0], eps=1e-6))
        self.stages = nn.ModuleList(map(_stage, [None, *widths[:-1]], widths, settings.depths))
        self.lateral = nn.ModuleList(conv_block(inputs, width, kernel=1) for inputs in widths)
        self.context = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
        self.merge = nn.ModuleList(conv_block(width, width) for _ in widths)
        self.logit = nn.Conv2d(width, 1, 1)

    def pretrained_parts(self) -> list[nn.Module]:
        return [self.stem, self.stages]

    def load_pretrained(self) -> None:
        if self.settings.backbone:
            source, own = imagenet_weights(self.settings.backbone), self.state_dict()
            encoder = {name: source[name].view(own[name].shape) for name in own if name.startswith(("stem", "stages"))}
            self.load_state_dict(own | encoder)

    def forward(self, images: Tensor) -> Tensor:
        """The lesion's logit (N, 1, H, W)."""
        features, levels = self.stem(normalised(images).to(self.logit.weight.dtype)), []
        for stage, lateral in zip(self.stages, self.lateral, strict=True):
            features = stage(features)
            levels.append(lateral(features))
        features = self.context(levels[-1].mean((2, 3)))[..., None, None]
        for merge, level in zip(self.merge, reversed(levels), strict=True):
            features = merge(level + F.interpolate(features, level.shape[-2:], mode="bilinear"))
        return F.interpolate(self.logit(features).float(), images.shape[-2:], mode="bilinear")

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        if self.settings.plain_skin:
            images, masks = plain_skin(images, masks, self.settings.plain_skin)
        images, masks = other_cameras(*(resized(part, self.settings.size) for part in reframe(images, masks)))
        logits = self(images)
        losses = jaccard_losses(logits, masks)
        if self.settings.plain_skin:  # one bright spot is a false lesion, yet it hardly moves the other losses
            losses["false alarm"] = 0.3 * (F.softplus(logits.amax((1, 2, 3))) * (masks.amax((1, 2, 3)) == 0)).mean()
        yield losses

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        logits = resized(self(resized(images, self.settings.size)), (masks.shape[-1], masks.shape[-2]))
        return soft_jaccard((logits > 0).float(), masks)
