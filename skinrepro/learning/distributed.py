"""Training under `torchrun`. With one process, each function here does nothing.

Gradients are averaged by hand because the detector takes four optimiser steps a batch, each on other
parameters, which DistributedDataParallel's single forward pass does not describe.
"""

import os

import torch
from torch import distributed as dist
from torch import nn


def join(device: torch.device) -> None:
    """Meet the other processes that `torchrun` has started."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1 or _joined():
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    dist.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")


def _joined() -> bool:
    return dist.is_available() and dist.is_initialized()


def rank() -> int:
    """This process's number. Only process 0 validates and writes files."""
    return dist.get_rank() if _joined() else 0


def processes() -> int:
    """How many processes share each batch."""
    return dist.get_world_size() if _joined() else 1


def average_gradients(network: nn.Module) -> None:
    """Replace each gradient by its mean over the processes, in one exchange."""
    if not _joined():
        return
    gradients = [parameter.grad for parameter in network.parameters() if parameter.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients]) / processes()
    dist.all_reduce(flat)
    means = flat.split([gradient.numel() for gradient in gradients])
    for gradient, mean in zip(gradients, means, strict=True):
        gradient.copy_(mean.view(gradient.shape))


def anywhere(condition: bool) -> bool:
    """Whether the condition holds in any process. They must all stop at the same step, or the rest would hang."""
    if not _joined():
        return condition
    votes = torch.tensor([int(condition)])  # on the CPU, so that no card is waited for
    dist.all_reduce(votes)
    return bool(votes)


def wait_for_all() -> None:
    """Return once every process has come this far."""
    if _joined():
        dist.barrier()
