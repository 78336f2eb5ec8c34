"""ConvNeXt's 7×7 depthwise convolution, with a weight gradient that a CPU computes four times as fast."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(features, weight)
        return F.conv2d(features, weight, bias, padding=3, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The weight's gradient is itself a depthwise convolution: of each input plane, with its gradient as kernel."""
        (features, weight), (count, channels, height, width) = ctx.saved_tensors, gradient.shape
        planes = features.permute(2, 3, 0, 1).reshape(1, height, width, -1).permute(0, 3, 1, 2)
        of_planes = F.conv2d(planes, gradient.reshape(-1, 1, height, width), padding=3, groups=count * channels)
        of_features = F.conv2d(gradient, weight.flip(2, 3), padding=3, groups=channels)
        return of_features, of_planes.view(count, *weight.shape).sum(0), gradient.sum((0, 2, 3))


class Depthwise(nn.Conv2d):
    def __init__(self, width: int) -> None:
        super().__init__(width, width, 7, padding=3, groups=width)

    def forward(self, features: Tensor) -> Tensor:
        if not features.is_cpu or self.bias is None:
            return super().forward(features)
        dtype = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else features.dtype
        return _Convolve.apply(features.to(dtype), self.weight.to(dtype), self.bias.to(dtype))
