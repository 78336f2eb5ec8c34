"""The shipped model: the base network, with a second outline and a judgement of the whole picture."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from skinrepro.compact.augment import borrow_texture, off_centre, other_cameras, reframe, skin_texture
from skinrepro.compact.confidence import UNCALIBRATED
from skinrepro.compact.losses import as_targets, student_losses
from skinrepro.compact.network import Compact
from skinrepro.compact.settings import DEFAULT, StudentSettings
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.device import normalised
from skinrepro.learning.network import Losses, conv_block, resized

_DETAIL_WIDTH = 16
_JUDGE_WIDTH = 64
_DECODER_SHARE = 5.0  # times the encoder's learning rate


def _pooled(features: Tensor) -> Tensor:
    """Each channel's mean and peak over the picture, (N, 2C). A small lesion shows only in the peak."""
    return torch.cat([features.mean(dim=(2, 3)), features.amax(dim=(2, 3))], dim=1)


class Student(Compact):
    """The network of the methods `default` and `tight`."""

    settings: StudentSettings
    usual: Tensor
    whitening: Tensor
    strange_from: Tensor
    confidence_weights: Tensor

    def __init__(self, settings: StudentSettings) -> None:
        super().__init__(settings)
        narrow = settings.decoder_width
        self.tight_logit = nn.Conv2d(narrow, 1, 1)

        # The decoder has one cell for 4×4 pixels. These layers look at the pixels again, and correct each one.
        self.guide = nn.Conv2d(narrow, _DETAIL_WIDTH, 1)
        self.detail = nn.Conv2d(3, _DETAIL_WIDTH, 4, stride=2, padding=1)
        self.correction = nn.Sequential(
            nn.ReLU(),
            conv_block(_DETAIL_WIDTH, _DETAIL_WIDTH),
            nn.Conv2d(_DETAIL_WIDTH, 4, 3, padding=1),
            nn.PixelShuffle(2),
        )

        self.survey = conv_block(settings.widths[-1], _JUDGE_WIDTH, kernel=1)
        pooled_width = 2 * (_JUDGE_WIDTH + narrow)
        self.judge = nn.Sequential(
            nn.LayerNorm(pooled_width), nn.Linear(pooled_width, _JUDGE_WIDTH), nn.GELU(), nn.Linear(_JUDGE_WIDTH, 3)
        )

        # `finishing.py` measures these when training ends.
        self.register_buffer("usual", torch.zeros(sum(settings.widths)))
        self.register_buffer("whitening", torch.zeros(sum(settings.widths), sum(settings.widths)))
        self.register_buffer("strange_from", torch.zeros(1))
        self.register_buffer("confidence_weights", torch.tensor([UNCALIBRATED, UNCALIBRATED]))

        if settings.schedule.pretrained_rate == 0:  # then their gradients need not be worked out
            for parameter in self.pretrained_shares():
                parameter.requires_grad = False

    def start_from(self, tensors: dict[str, Tensor]) -> None:
        """Go on from a student, or from a base network, whose outline is then the start of both."""
        from_base = {"tight_logit.weight": tensors["logit.weight"], "tight_logit.bias": tensors["logit.bias"]}
        self.load_state_dict(self.state_dict() | from_base | tensors)

    def pretrained_shares(self) -> dict[nn.Parameter, float]:
        """The decoder is trained already too, but it may change faster than the encoder."""
        decoder = nn.ModuleList([self.lateral, self.context, self.merge, self.logit, self.tight_logit])
        return super().pretrained_shares() | dict.fromkeys(decoder.parameters(), _DECODER_SHARE)

    def summary(self, levels: list[Tensor]) -> Tensor:
        """The encoder's features, averaged over the picture: (N, the sum of its widths)."""
        return torch.cat([level.mean(dim=(2, 3)) for level in levels], dim=1).float()

    def look(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """All that the network says of images (N, 3, H, W).

        Returns:
            The logits (N, 2, H, W) of the default outline and the tight one.
            Three logits (N, 3): of a lesion's presence, the default outline's Jaccard index, and a foreign picture.
            The strangeness (N,): the mean squared Mahalanobis distance from the training pictures, about 1 for those.
        """
        size = images.shape[-2:]
        levels = self.encode(images)
        features = self.decode(levels)
        default = F.interpolate(self.logit(features).float(), size, mode="bilinear")

        guide = F.interpolate(self.guide(features), scale_factor=2, mode="bilinear")
        correction = self.correction(guide + self.detail(normalised(images)))
        tight = F.interpolate(self.tight_logit(features).float(), size, mode="bilinear") + correction

        whole_picture = torch.cat([_pooled(self.survey(levels[-1])), _pooled(features)], dim=1)
        judgement = self.judge(whole_picture).float()
        deviations = (self.summary(levels) - self.usual) @ self.whitening
        return torch.cat([default, tight], dim=1), judgement, (deviations * deviations).mean(dim=1)

    def both_outlines(self, images: Tensor) -> Tensor:
        """The logits (N, 2, H, W) of the default outline and the tight one."""
        logits, _, _ = self.look(images)
        return logits

    def forward(self, images: Tensor) -> Tensor:
        """The default outline's logit (N, 1, H, W) in images (N, 3, H, W)."""
        return self.both_outlines(images)[:, DEFAULT, None]

    def training_steps(self, images: Tensor, masks: Tensor) -> Iterator[Losses]:
        size = self.settings.size
        textures = skin_texture(resized(images, size), resized(masks[:, :1], size))
        images, targets = reframe(images, as_targets(masks))
        images, targets = off_centre(resized(images, size), resized(targets, size))
        images, targets = other_cameras(borrow_texture(images, textures), targets)
        logits, judgement, _ = self.look(images)
        yield student_losses(logits, judgement, targets)

    def finish(self, training: Stack, validation: Stack) -> dict[str, Any]:
        from skinrepro.compact.finishing import finish

        return finish(self, training, validation)
