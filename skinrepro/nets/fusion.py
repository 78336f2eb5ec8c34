"""Rewrite a trained network for predicting, so that each layer and what follows it is one kernel call.

The network's own `forward` stays in charge; only its layers are swapped. The kernels are the oneDNN ones that
`torch.compile` would choose, called directly because compiling takes a minute and a C++ compiler.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from skinrepro.nets.device import precision
from skinrepro.nets.network import Network


class _Packed(nn.Module):
    """A convolution or a linear layer with its activation.

    A linear layer's weights are laid out for the kernel once. A convolution's best layout depends on its input's size.
    """

    def __init__(self, layer: nn.Conv2d | nn.Linear, activation: str = "none") -> None:
        super().__init__()
        kernels, weight = torch.ops.mkldnn, layer.weight.bfloat16()
        self.bias = None if layer.bias is None else layer.bias.bfloat16()
        self.options: tuple = activation, [], "none"
        if isinstance(layer, nn.Linear):
            self.kernel, self.weight = kernels._linear_pointwise.default, kernels._reorder_linear_weight(weight, 256)
        else:
            geometry = layer.padding, layer.stride, layer.dilation, layer.groups
            self.kernel, self.options = kernels._convolution_pointwise.default, (*geometry, *self.options)
            self.weight = weight

    def forward(self, features: Tensor) -> Tensor:
        return self.kernel(features, self.weight, self.bias, *self.options)


def _swapped(module: nn.Module) -> nn.Module:
    match list(module) if isinstance(module, nn.Sequential) else module:
        case [nn.Conv2d() as conv, nn.BatchNorm2d() as norm, nn.ReLU()]:
            return _Packed(fuse_conv_bn_eval(conv, norm), "relu")
        case [nn.Linear() as first, nn.GELU(), nn.Linear() as second]:
            return nn.Sequential(_Packed(first, "gelu"), _Packed(second))
        case nn.Conv2d() as conv:
            return _Packed(conv)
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
