import pytest
import torch
from torch import nn

from skinrepro.compact.depthwise import Depthwise


@pytest.mark.parametrize("shape", [(3, 8, 9, 12), (1, 16, 2, 3), (2, 4, 1, 1)])
@pytest.mark.parametrize("bf16", [False, True])
def test_it_has_torchs_output_and_gradients(shape, bf16):
    torch.manual_seed(0)
    layer = Depthwise(shape[1])
    gradient = torch.randn(shape)
    features = torch.randn(shape).contiguous(memory_format=torch.channels_last).requires_grad_()

    def with_gradients(output):
        return output, *torch.autograd.grad(output, (features, layer.weight, layer.bias), gradient)

    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        ours = layer(features)
    plain = nn.Conv2d.forward(layer, features)
    for found, expected in zip(with_gradients(ours), with_gradients(plain), strict=True):
        assert (found - expected).abs().max() <= (0.02 if bf16 else 1e-5) * expected.abs().max()
