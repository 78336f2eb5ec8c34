"""The fused layers give what the plain layers give."""

import platform

import pytest
import torch
from torch import nn

from skinrepro.compact.fusion import fuse, swap_layers
from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.compact.settings import CompactSettings
from skinrepro.imaging.sizes import resize
from skinrepro.learning import weights
from skinrepro.learning.device import CPU, as_batch, precision


def shipped_network():
    return weights.load(SHIPPED_MODEL, CompactSettings).cpu()


@torch.inference_mode()
def assert_same_chances(fused, image, tolerance):
    assert not any(isinstance(layer, nn.Linear | nn.BatchNorm2d | nn.GELU) for layer in fused.modules())
    plain = shipped_network()
    for size in ((160, 128), (144, 144)):  # each shape has its own layout of the weights
        batch = as_batch(resize(image, size)[None], CPU)
        expected = plain(batch).sigmoid()
        assert expected.max() > 0.9
        assert (fused(batch).sigmoid() - expected).abs().max() < tolerance


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="the kernels are used on x86 only")
def test_swapped_layers_agree_in_float32(drawn):
    network = shipped_network()
    swap_layers(network, torch.float32)
    assert_same_chances(network, drawn.image, tolerance=1e-3)


@pytest.mark.skipif(precision(CPU) != torch.bfloat16, reason="this CPU has no bf16, so nothing is fused")
def test_the_fused_model_agrees_in_bf16(drawn):
    network = shipped_network()
    fuse(network)
    assert_same_chances(network, drawn.image, tolerance=0.05)
