"""Training under `torchrun`. With one process, each function here does nothing.

Gradients are averaged by hand because the detector takes four optimiser steps a batch, each on other
parameters, which DistributedDataParallel's single forward pass does not describe.
"""

import os

import torch
from torch import distributed as dist
from torch import nn


def join(device: torch.device) -> tuple[int, int]:
    """This process's rank, and how many there are."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return 0, 1
    if not dist.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return dist.get_rank(), dist.get_world_size()


def _joined() -> bool:
    return dist.is_available() and dist.is_initialized()


def average_gradients(network: nn.Module) -> None:
    if _joined():
        gradients = [p.grad for p in network.parameters() if p.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / dist.get_world_size()
        dist.all_reduce(flat)
        for gradient, mean in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
            gradient.copy_(mean.view(gradient.shape))


def wait_for_all() -> None:
    if _joined():
        dist.barrier()
