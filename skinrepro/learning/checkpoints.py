"""An unfinished training on disk, and how a file is recognised as this very training."""

import glob
import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from skinrepro.learning import weights
from skinrepro.learning.loop import Progress, Trainer
from skinrepro.learning.records import read_weights_record
from skinrepro.support.errors import InputError
from skinrepro.support.ownership import is_set_aside, set_aside

_MOMENTS = ("exp_avg", "exp_avg_sq")  # Adam's running means of the gradient and of its square
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    """What makes two trainings the same."""

    key: str  # a digest of the settings, the starting weights and every pixel
    code: str  # a digest of the network's code and the training loop's

    def is_in(self, path: Path) -> bool:
        """Whether a weights file or checkpoint holds this training. One that records no code is judged by its key."""
        try:
            record = read_weights_record(path)
        except InputError:  # missing, damaged or foreign
            return False
        return record.get("key") == self.key and record.get("code", self.code) == self.code

    def bring_back(self, path: Path) -> None:
        """If this training was once set aside for another, give it the name `path` again."""
        if self.is_in(path):
            return
        for sibling in sorted(path.parent.glob(f"{glob.escape(path.stem)}.*{path.suffix}")):
            if is_set_aside(sibling) and self.is_in(sibling):
                if path.exists():
                    set_aside(path)
                sibling.rename(path)
                _log.warning("%s holds this very training, so it is %s again.", sibling.name, path.name)
                return


def store(path: Path, trainer: Trainer, progress: Progress, identity: Identity) -> None:
    """Write a checkpoint. It replaces an earlier one of the same training, and sets any other aside."""
    network = trainer.network
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for name, parameter in network.named_parameters():
        for part, tensor in trainer.optimiser.state.get(parameter, {}).items():
            tensors[f"{part}/{name}"] = tensor
    record = asdict(identity) | {"progress": asdict(progress), "scaler": trainer.scaler.state_dict()}
    weights.write_tensors(path, tensors, record, replace=identity.is_in(path))


def restore(path: Path, trainer: Trainer) -> Progress:
    """Put a checkpoint's weights and optimiser state into the trainer, on whatever device that uses."""
    network = trainer.network
    record = read_weights_record(path)
    tensors = weights.read_tensors(path)  # on the CPU: safetensors does not know every device by torch's name
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})

    for name, parameter in network.named_parameters():
        if f"step/{name}" not in tensors:  # no loss has reached it
            continue
        state = {"step": tensors[f"step/{name}"].to(parameter.device, copy=True)}
        for moment in _MOMENTS:  # the fused optimiser needs them in the parameter's own memory order
            state[moment] = torch.empty_like(parameter).copy_(tensors[f"{moment}/{name}"])
        trainer.optimiser.state[parameter] = state

    if record.get("scaler"):  # only a training in fp16 has one
        trainer.scaler.load_state_dict(record["scaler"])
    return Progress(**record["progress"])
