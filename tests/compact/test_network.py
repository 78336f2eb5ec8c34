import timm
import torch

from skinrepro.compact import network
from skinrepro.compact.settings import CompactSettings


def test_the_encoder_is_timms_convnext(monkeypatch):
    convnext = timm.create_model("convnext_tiny", dims=(8, 16, 32, 64), depths=(1, 2, 1, 1), ls_init_value=1.0)
    monkeypatch.setattr(network, "imagenet_weights", lambda name: convnext.state_dict())
    ours = CompactSettings(widths=(8, 16, 32), depths=(1, 2, 1)).build()
    ours.load_pretrained()
    images = torch.randn(1, 3, 32, 48)
    found = torch.nn.Sequential(ours.stem, *ours.stages)(images)
    assert torch.allclose(found, convnext.stages[:3](convnext.stem(images)), atol=1e-5)


def test_only_plain_skin_can_raise_a_false_alarm(painted):
    _, masks = painted
    logits = torch.full_like(masks, -20.0)
    logits[..., 0, 0] = 10
    assert network.false_alarm_loss(logits, masks) == 0
    assert network.false_alarm_loss(logits, 0 * masks) > 1
