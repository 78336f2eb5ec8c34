"""Settings of the shipped model, and of the two networks that it learns from."""

from dataclasses import dataclass
from typing import Self

from skinrepro.imaging.sizes import Size
from skinrepro.learning.settings import PHANTOM_EPOCHS, NetworkSettings

DEFAULT, TIGHT = 0, 1  # the channels of the two outlines, in a network's output and in its training targets
IS_KNOWN, DRAWN = 2, 3  # the targets' further channels
PRESENCE, QUALITY, FOREIGN = 0, 1, 2  # the logits of the student's judgement


@dataclass(frozen=True, kw_only=True)
class TeacherSettings(NetworkSettings):
    """The larger network that the shipped model learns from. All ours."""

    kind = "Teacher"
    module = "skinrepro.compact.teacher"

    size: Size = (182, 140)  # 13×10 tokens of 14×14 pixels
    backbone: str = "vit_small_patch14_dinov2.lvd142m"  # without the tag after the dot, it starts at random
    depth: int = 12  # must be the backbone's
    decoder_width: int = 96

    def without_download(self) -> Self:
        return self.with_epochs(self.schedule.epochs, backbone=self.backbone.partition(".")[0], depth=3, size=(70, 56))


@dataclass(frozen=True, kw_only=True)
class CompactSettings(NetworkSettings):
    """The base network: the first layers of a ConvNeXt under a light decoder. All ours."""

    kind = "Compact"
    module = "skinrepro.compact.network"

    size: Size = (160, 128)
    backbone: str = "convnext_tiny.fb_in22k_ft_in1k"  # "" starts at random
    widths: tuple[int, ...] = (96, 192, 384)  # must be the backbone's
    depths: tuple[int, ...] = (3, 3, 6)  # at most the backbone's
    decoder_width: int = 48
    plain_skin: float = 0.0  # the chance that a training image is replaced by sharp skin with no lesion

    def without_download(self) -> Self:
        epochs = max(self.schedule.epochs, PHANTOM_EPOCHS)
        return self.with_epochs(epochs, backbone="", widths=(16, 32, 64), depths=(1, 1, 1))


@dataclass(frozen=True, kw_only=True)
class StudentSettings(CompactSettings):
    """The shipped model: the base network, with a tight outline and a judgement of the whole picture. All ours."""

    kind = "Student"
    module = "skinrepro.compact.student"
