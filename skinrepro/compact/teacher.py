"""A DINOv2 transformer under a small decoder. It is too slow to ship, so the shipped model learns from its outlines."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.compact.augment import other_cameras, reframe
from skinrepro.compact.losses import as_targets, teacher_losses
from skinrepro.compact.settings import TeacherSettings
from skinrepro.learning.backbones import architecture_of, imagenet_weights, is_pretrained
from skinrepro.learning.boxes import picture_size
from skinrepro.learning.device import normalised
from skinrepro.learning.network import Losses, Network, conv_block, resized, soft_jaccard
from skinrepro.learning.vision import timm

_READ_BLOCKS = 3  # the decoder reads the end of each third of the transformer
_DETAIL_WIDTH = 24
_RATE_FALL = 0.85  # each block learns at this share of the next one's rate, so the early ones keep what they know


class Teacher(Network):
    """The network `compact-teacher`. It draws both outlines."""

    settings: TeacherSettings
    encoder: Any  # timm's VisionTransformer

    def __init__(self, settings: TeacherSettings) -> None:
        super().__init__()
        self.settings = settings
        width, height = settings.size
        self.encoder = timm.create_model(
            architecture_of(settings.backbone), img_size=(height, width), depth=settings.depth, drop_path_rate=0.1
        )
        for block in self.encoder.blocks:
            block.attn.fused_attn = False  # for so few tokens, plain matrix products train faster on a CPU
        narrow = settings.decoder_width
        self.gather = conv_block(_READ_BLOCKS * self.encoder.embed_dim, narrow, kernel=1)
        self.coarse = conv_block(narrow, narrow)
        self.narrow = conv_block(narrow, _DETAIL_WIDTH)
        # A token covers 14×14 pixels, so the border's exact place has to come from the pixels themselves.
        self.detail = nn.Sequential(nn.Conv2d(3, _DETAIL_WIDTH, 2, stride=2), nn.ReLU())
        self.fine = nn.Sequential(conv_block(_DETAIL_WIDTH, _DETAIL_WIDTH), nn.Conv2d(_DETAIL_WIDTH, 2, 3, padding=1))

    def pretrained_shares(self) -> dict[nn.Parameter, float]:
        depth = len(self.encoder.blocks)
        shares = dict.fromkeys(self.encoder.parameters(), _RATE_FALL**depth)
        for place, block in enumerate(self.encoder.blocks, start=1):
            shares |= dict.fromkeys(block.parameters(), _RATE_FALL ** (depth - place))
        return shares | dict.fromkeys(self.encoder.norm.parameters(), 1.0)

    def load_pretrained(self) -> None:
        if is_pretrained(self.settings.backbone):
            width, height = self.settings.size
            self.encoder.load_state_dict(imagenet_weights(self.settings.backbone, img_size=(height, width)))

    def forward(self, images: Tensor) -> Tensor:
        """The logits (N, 2, H, W) of the default outline and the tight one, in images (N, 3, H, W)."""
        pixels = normalised(images)
        third = self.settings.depth // _READ_BLOCKS
        read = [third * part - 1 for part in range(1, _READ_BLOCKS + 1)]
        levels = self.encoder.forward_intermediates(pixels, indices=read, norm=True, intermediates_only=True)
        tokens = torch.cat(levels, dim=1).contiguous(memory_format=torch.channels_last)

        features = self.coarse(self.gather(tokens))
        features = self.narrow(F.interpolate(features, scale_factor=2, mode="bilinear"))
        detail = self.detail(pixels)
        features = detail + F.interpolate(features, detail.shape[-2:], mode="bilinear")
        logits = self.fine(features).float()
        return F.interpolate(logits, images.shape[-2:], mode="bilinear")

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        images, masks = reframe(images, as_targets(masks))
        images, masks = other_cameras(resized(images, self.settings.size), resized(masks, self.settings.size))
        yield teacher_losses(self(images), masks)

    def overlap(self, images: Tensor, masks: Tensor) -> Tensor:
        logits = self(resized(images, self.settings.size))[:, :1]
        found = resized(logits, picture_size(masks)) > 0
        return soft_jaccard(found.float(), masks)
