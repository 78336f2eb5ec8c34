"""Every network on a CUDA card that is not there.

Fake tensors have a device, a type and a shape, but no values. So these tests fail if a step mixes devices, or reads
a value into Python, or makes a shape that depends on values. On a real card, the last two would wait for it.

torch's backward pass insists on a real card, so here every parameter is simply given a gradient. The other tests
run the backward pass on the CPU.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from skinrepro.learning.device import as_batch, autocast
from skinrepro.learning.loop import Trainer
from skinrepro.runs.profiles import PROFILES

CARD = torch.device("cuda", 0)
IMAGES = np.zeros((2, 48, 64, 3), np.uint8)
MASKS = np.zeros((2, 48, 64), bool)
FEWER_LAYERS = {
    "Detector": {"backbone": "test_resnet", "proposals": 2},
    "SkinNet": {"dense_layers": 1, "dilations": (1, 2)},
    "Compact": {"depths": (1, 1, 1)},
    "Student": {"depths": (1, 1, 1)},
    "Teacher": {"depth": 3},
}


def move_to_card(network):
    """What `network.to(CARD)` does, which cannot swap real tensors for fake ones."""
    for layer in network.modules():
        for name, parameter in list(layer.named_parameters(recurse=False)):
            setattr(layer, name, torch.nn.Parameter(torch.empty(parameter.shape, device=CARD)))
        for name, buffer in list(layer.named_buffers(recurse=False)):
            setattr(layer, name, torch.empty(buffer.shape, dtype=buffer.dtype, device=CARD))


@pytest.fixture(params=PROFILES["paper"].networks)
def network(request, monkeypatch):
    settings = PROFILES["paper"].networks[request.param]
    network = replace(settings, **FEWER_LAYERS[settings.kind]).build()

    def backward(loss):
        assert loss.requires_grad and loss.device == CARD and loss.dtype == torch.float32
        for parameter in network.parameters():
            parameter.grad = torch.zeros_like(parameter)

    monkeypatch.setattr(torch.Tensor, "backward", backward)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor: tensor)
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: True)
    with FakeTensorMode():
        move_to_card(network)
        yield network


def test_a_training_step_and_a_prediction_never_leave_the_card(network):
    computed_in = set()
    first_layer = next(layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d))
    first_layer.register_forward_hook(lambda layer, inputs, output: computed_in.add(output.dtype))

    # The published networks go in fp16, with scaled losses, as on an older card.
    dtype = torch.bfloat16 if network.settings.schedule.anneal else torch.float16
    trainer = Trainer(network, dtype)
    losses = trainer.step(IMAGES, MASKS, done=0.5)
    assert losses and all(loss.device == CARD for loss in losses.values())
    assert all(state["exp_avg"].device == CARD for state in trainer.optimiser.state.values())

    with torch.no_grad(), autocast(CARD, dtype):
        overlap = network.eval().overlap(as_batch(IMAGES, CARD), as_batch(MASKS, CARD))
    assert overlap.shape == (2,) and overlap.device == CARD
    assert computed_in == {dtype}
