"""ConvNeXt's 7×7 depthwise convolution, with a weight gradient that a CPU computes faster than torch's own."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_KERNEL = 7
_PADDING = _KERNEL // 2


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(features, weight)
        return F.conv2d(features, weight, bias, padding=_PADDING, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, weight = ctx.saved_tensors
        count, channels, height, width = gradient.shape

        # The weight's gradient is itself a depthwise convolution: of each input plane, with its gradient as kernel.
        # All the planes of the batch become the channels of one picture, in channels-last order.
        planes = features.permute(2, 3, 0, 1).reshape(1, height, width, -1).permute(0, 3, 1, 2)
        kernels = gradient.reshape(-1, 1, height, width)
        of_planes = F.conv2d(planes, kernels, padding=_PADDING, groups=count * channels)
        of_weight = of_planes.view(count, *weight.shape).sum(dim=0)

        of_features = F.conv2d(gradient, weight.flip(2, 3), padding=_PADDING, groups=channels)
        of_bias = gradient.sum(dim=(0, 2, 3))
        return of_features, of_weight, of_bias


class Depthwise(nn.Conv2d):
    """A 7×7 convolution of each of `width` channels by itself. It is torch's own, except in training on a CPU."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width, _KERNEL, padding=_PADDING, groups=width)

    def forward(self, features: Tensor) -> Tensor:
        if features.device.type != "cpu" or self.bias is None or not self.training:
            return super().forward(features)
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else features.dtype
        return _Convolve.apply(features.to(dtype), self.weight.to(dtype), self.bias.to(dtype))
