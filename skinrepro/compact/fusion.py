"""Rewrite a trained network for predicting, so that each layer and what follows it is one kernel call.

The network's own `forward` stays in charge; only its layers are swapped. The kernels are the oneDNN ones that
`torch.compile` would choose, called directly because compiling takes a minute and a C++ compiler.
"""

from functools import lru_cache, partial

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from skinrepro.learning.device import precision
from skinrepro.learning.network import Network

_KERNELS = torch.ops.mkldnn


class _Linear(nn.Module):
    """A linear layer with its activation, and its weights laid out for the kernel."""

    def __init__(self, layer: nn.Linear, activation: str = "none") -> None:
        super().__init__()
        self.weight = _KERNELS._reorder_linear_weight(layer.weight.bfloat16(), 256)
        self.options: tuple = layer.bias.bfloat16(), activation, [], "none"

    def forward(self, features: Tensor) -> Tensor:
        return _KERNELS._linear_pointwise.default(features, self.weight, *self.options)


class _Convolution(nn.Module):
    """A convolution with its activation. Its weights' best layout depends on the input's shape."""

    def __init__(self, layer: nn.Conv2d, activation: str = "none") -> None:
        super().__init__()
        self.weight, geometry = layer.weight.bfloat16(), (layer.padding, layer.stride, layer.dilation, layer.groups)
        self.laid_out = lru_cache(8)(partial(_KERNELS._reorder_convolution_weight, self.weight, *geometry))
        self.options: tuple = None if layer.bias is None else layer.bias.bfloat16(), *geometry, activation, [], "none"

    def forward(self, features: Tensor) -> Tensor:
        return _KERNELS._convolution_pointwise.default(features, self.laid_out(features.shape), *self.options)


def _swapped(module: nn.Module) -> nn.Module:
    match list(module) if isinstance(module, nn.Sequential) else module:
        case [nn.Conv2d() as conv, nn.BatchNorm2d() as norm, nn.ReLU()]:
            return _Convolution(fuse_conv_bn_eval(conv, norm), "relu")
        case [nn.Linear() as first, nn.GELU(), nn.Linear() as second]:
            return nn.Sequential(_Linear(first, "gelu"), _Linear(second))
        case nn.Conv2d() as conv:
            return _Convolution(conv)
    for name, child in module.named_children():
        setattr(module, name, _swapped(child))
    return module


@torch.no_grad()
def fuse(network: Network) -> None:
    """Put a network into its device's fastest precision and, on a CPU with bf16, swap its layers. It cannot
    be trained or saved afterwards."""
    dtype = precision(network.device)
    if (network.device.type, dtype) == ("cpu", torch.bfloat16):
        _swapped(network)
    network.to(dtype)
