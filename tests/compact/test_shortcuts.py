"""The fast paths give what the plain layers give."""

import pytest
import torch
from torch import nn

from skinrepro.compact import fusion
from skinrepro.compact.depthwise import Depthwise
from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.compact.settings import CompactSettings
from skinrepro.imaging.sizes import resize
from skinrepro.learning import weights
from skinrepro.learning.device import as_batch


@pytest.mark.parametrize("shape", [(3, 8, 9, 12), (1, 16, 2, 3), (2, 4, 1, 1)])
@pytest.mark.parametrize("bf16", [False, True])
def test_depthwise_has_torchs_gradients(shape, bf16):
    torch.manual_seed(0)
    layer, gradient = Depthwise(shape[1]), torch.randn(shape)
    features = torch.randn(shape).contiguous(memory_format=torch.channels_last).requires_grad_()
    wanted = features, layer.weight, layer.bias
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        ours = layer(features)
    plain = nn.Conv2d.forward(layer, features)
    for found, expected in zip(*((y, *torch.autograd.grad(y, wanted, gradient)) for y in (ours, plain)), strict=True):
        assert (found - expected).abs().max() <= (0.02 if bf16 else 1e-5) * expected.abs().max()


@pytest.mark.parametrize("size", [(160, 128), (144, 144)])
@pytest.mark.parametrize("bf16", [True, False])
def test_the_fused_model_agrees_with_the_plain_one(drawn, monkeypatch, size, bf16):
    if not bf16:
        monkeypatch.setattr(fusion, "precision", lambda _: torch.float32)
    plain, fused = weights.load(SHIPPED_MODEL, CompactSettings), weights.load(SHIPPED_MODEL, CompactSettings)
    fusion.fuse(fused)
    with torch.inference_mode():
        expected, found = (
            net(as_batch(resize(drawn.image, size)[None], net.device)).sigmoid() for net in (plain, fused)
        )
    assert expected.max() > 0.9
    assert (found - expected).abs().max() < 0.05
