"""Rewrite a trained network for predicting, so that each layer and what follows it is one kernel call.

The network's own `forward` stays in charge; only its layers are swapped. The kernels are the oneDNN ones that
`torch.compile` would choose. torch has no public name for them, and compiling takes a minute and a C++ compiler.
"""

from functools import lru_cache, partial

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from skinrepro.learning.device import precision
from skinrepro.learning.network import Network

_KERNELS = torch.ops.mkldnn
_TYPICAL_ROWS = 256  # a linear layer's weights are laid out for inputs of about this many pixels
_SHAPES_KEPT = 8


def _then(activation: str) -> tuple:
    """How the kernels name what follows a layer: the activation, its parameters and its approximation."""
    return activation, [], "none"


class _Linear(nn.Module):
    """A linear layer with its activation, and its weights laid out for the kernel."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype, activation: str = "none") -> None:
        super().__init__()
        self.weight = _KERNELS._reorder_linear_weight(layer.weight.to(dtype), _TYPICAL_ROWS)
        self.options = (layer.bias.to(dtype), *_then(activation))

    def forward(self, features: Tensor) -> Tensor:
        return _KERNELS._linear_pointwise.default(features, self.weight, *self.options)


class _Convolution(nn.Module):
    """A convolution with its activation. Its weights' best layout depends on the input's shape."""

    def __init__(self, layer: nn.Conv2d, dtype: torch.dtype, activation: str = "none") -> None:
        super().__init__()
        self.weight = layer.weight.to(dtype)
        bias = None if layer.bias is None else layer.bias.to(dtype)
        geometry = (layer.padding, layer.stride, layer.dilation, layer.groups)
        lay_out = partial(_KERNELS._reorder_convolution_weight, self.weight, *geometry)
        self.weight_for = lru_cache(_SHAPES_KEPT)(lay_out)
        self.options = (bias, *geometry, *_then(activation))

    def forward(self, features: Tensor) -> Tensor:
        return _KERNELS._convolution_pointwise.default(features, self.weight_for(features.shape), *self.options)


@torch.no_grad()
def swap_layers(module: nn.Module, dtype: torch.dtype) -> nn.Module:
    """The fused form of a module on the CPU, for inputs of `dtype`. One that has none gets its children swapped."""
    layers = list(module) if isinstance(module, nn.Sequential) else [module]
    match layers:
        case [nn.Conv2d() as conv, nn.BatchNorm2d() as norm, nn.ReLU()]:
            return _Convolution(fuse_conv_bn_eval(conv, norm), dtype, "relu")
        case [nn.Linear() as first, nn.GELU(), nn.Linear() as second]:
            return nn.Sequential(_Linear(first, dtype, "gelu"), _Linear(second, dtype))
        case [nn.Conv2d() as conv]:
            return _Convolution(conv, dtype)
    for name, child in module.named_children():
        setattr(module, name, swap_layers(child, dtype))
    return module


def fuse(network: Network) -> None:
    """Put a network into its device's fastest precision and, on a CPU with bf16, swap its layers.

    It cannot be trained or saved afterwards.
    """
    dtype = precision(network.device)
    if network.device.type == "cpu" and dtype == torch.bfloat16:
        swap_layers(network, dtype)
    network.to(dtype)
