"""Train on a CUDA card without making it wait for Python.

A step of the detector is thousands of small kernels, and Python takes longer to launch them than the card takes to
run them. But every step launches the same ones. So they are recorded once, as a CUDA graph, and then replayed.
"""

import os

import torch
from torch import Tensor, nn

from skinrepro.learning import distributed
from skinrepro.learning.device import precision
from skinrepro.learning.loop import Trainer
from skinrepro.learning.network import Losses, Network


def _compile_for_training(part: nn.Module) -> None:
    """Let torch fuse this part's kernels. Validation is too short to repay a compilation of its own."""
    plain = part.forward
    compiled = torch.compile(plain, dynamic=False)

    def forward(features: Tensor) -> Tensor:
        return compiled(features) if part.training else plain(features)

    part.forward = forward


class ReplayingTrainer(Trainer):
    """Takes its first step as usual, records the second, and replays that for every later batch.

    A graph always reads and writes the same memory. So each batch, and each learning rate, is copied into place.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        for group in self.optimiser.param_groups:
            group["lr"] = torch.zeros((), device=network.device)
        self._stream = torch.cuda.Stream(network.device)  # torch cannot record on its default stream
        self._graph = torch.cuda.CUDAGraph()
        self._batch: tuple[Tensor, Tensor] | None = None
        self._losses: Losses = {}

    def set_rate(self, group: dict, rate: float) -> None:
        group["lr"].fill_(rate)

    def learn(self, images: Tensor, masks: Tensor) -> Losses:
        with torch.cuda.device(self.network.device):
            if self._batch is None:
                self._batch = images, masks
                return self._warm_up(*self._batch)
            if not self._losses:
                self._record(*self._batch)
            for place, tensor in zip(self._batch, (images, masks), strict=True):
                place.copy_(tensor)
            self._graph.replay()
            return {name: loss.clone() for name, loss in self._losses.items()}

    def _warm_up(self, images: Tensor, masks: Tensor) -> Losses:
        """The first step does what must not be replayed: it chooses kernels, and creates the optimiser's state."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            losses = super().learn(images, masks)
        torch.cuda.synchronize()
        return losses

    def _record(self, images: Tensor, masks: Tensor) -> None:
        """Recording computes nothing, and so is no step."""
        for group in self.optimiser.param_groups:
            group["capturable"] = True
        with torch.cuda.graph(self._graph, stream=self._stream):
            self._losses = super().learn(images, masks)


def fastest_trainer(network: Network) -> Trainer:
    """A trainer that replays its steps, if one process has one CUDA card with bf16; otherwise the plain one.

    With `SKINREPRO_COMPILE=1`, the network's largest parts are compiled as well. That takes a minute or two.
    """
    device = network.device
    if device.type != "cuda" or precision(device) != torch.bfloat16 or distributed.processes() > 1:
        return Trainer(network)
    if os.environ.get("SKINREPRO_COMPILE") == "1":
        torch.backends.cudnn.benchmark = True  # times each way to convolve, and keeps the fastest
        for part in network.largest_parts():
            _compile_for_training(part)
    return ReplayingTrainer(network)
