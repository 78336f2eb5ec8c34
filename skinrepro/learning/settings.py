"""What the settings of every network share. This module does not import torch, so profiles can be read quickly."""

from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

from skinrepro.imaging.sizes import Size
from skinrepro.learning.records import read_weights_record
from skinrepro.support.errors import UsageError
from skinrepro.support.provenance import code_digest

if TYPE_CHECKING:
    from skinrepro.learning.network import Network

PHANTOM_EPOCHS = 5  # a network that starts at random needs at least so many to find a phantom's lesion
_TRAINING_LOOP = "skinrepro.learning.loop"


@dataclass(frozen=True)
class Schedule:
    """How a network is trained."""

    epochs: int = 100  # paper, for the detector
    learning_rate: float = 1e-3  # paper, for the detector
    batch_size: int = 8  # ours; shared between the processes under torchrun
    anneal: bool = False  # ours when true: a warm-up, then a cosine fall to zero, with gradients clipped
    weight_decay: float = 0.0  # ours; at 0 the optimiser is the paper's plain Adam
    pretrained_rate: float = 1.0  # ours: the learning rate of pretrained layers, as a share of the above
    augmentation: float = 0.5  # ours: 0 is flips only, 1 is the strongest
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    """Everything that is needed to build a network and to train it. Each kind of network has a subclass."""

    kind: ClassVar[str]  # the name of the network's class, by which a weights file knows it
    module: ClassVar[str]  # where that class is defined

    size: Size  # of the network's input, in pixels
    schedule: Schedule = Schedule()

    def build(self) -> Network:
        """The untrained network, on the CPU."""
        network_class = resolve_name(f"{self.module}:{self.kind}")
        return network_class(self)

    @classmethod
    def code(cls) -> str:
        """A digest of the code that trains this kind of network: its module, the training loop, and their imports."""
        return code_digest(cls.module, _TRAINING_LOOP)

    def without_download(self) -> Self:
        """The same network with no pretrained part, for phantoms and tests."""
        return self

    def with_epochs(self, epochs: int, **changes: Any) -> Self:
        """A copy with another number of epochs, and any other `changes`."""
        return replace(self, schedule=replace(self.schedule, epochs=epochs), **changes)


def settings_in[Settings: NetworkSettings](path: Path, expected: type[Settings]) -> Settings:
    """The settings in a weights file, which must be of the `expected` kind."""
    record = read_weights_record(path)
    if record.get("kind") != expected.kind:
        raise UsageError(f"{path} holds a {record.get('kind')} network; this method needs a {expected.kind}.")
    values: dict[str, Any] = {}
    for name, value in record["settings"].items():
        values[name] = tuple(value) if isinstance(value, list) else value  # JSON has no tuples
    values["schedule"] = Schedule(**values["schedule"])
    return expected(**values)
