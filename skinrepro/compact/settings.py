"""Settings of the shipped model."""

from dataclasses import dataclass
from typing import Self

from skinrepro.imaging.sizes import Size
from skinrepro.learning.settings import PHANTOM_EPOCHS, NetworkSettings


@dataclass(frozen=True, kw_only=True)
class CompactSettings(NetworkSettings):
    """The shipped model: the first layers of a ConvNeXt under a light decoder. All ours."""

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
