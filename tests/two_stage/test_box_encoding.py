import math

import pytest
import torch

from skinrepro.two_stage.box_encoding import box_loss, decode, encode
from skinrepro.two_stage.settings import DetectorSettings

WEIGHTS = (10.0, 10.0, 5.0, 5.0)


def test_offsets_are_faster_rcnns_and_lead_back_to_the_box():
    reference = torch.tensor([0.0, 0, 10, 20])
    box = torch.tensor([0.0, 0, 20, 10])
    offsets = encode(box, reference, WEIGHTS)
    assert offsets.tolist() == pytest.approx([5, -2.5, 5 * math.log(2), -5 * math.log(2)])
    assert torch.allclose(decode(offsets, reference, WEIGHTS), box, atol=1e-5)
    assert decode(1e3 * offsets, reference, WEIGHTS).isfinite().all()


@pytest.mark.parametrize(("kind", "expected"), [("mse", 9), ("l1", 3)])
def test_the_box_loss_ignores_what_is_not_counted(kind, expected):
    offsets = torch.zeros(1, 2, 4, requires_grad=True)
    targets = torch.tensor([[[3.0] * 4, [torch.nan, 0, -torch.inf, 0]]])
    loss = box_loss(offsets, targets, torch.tensor([[True, False]]), DetectorSettings(box_loss=kind))
    loss.backward()
    assert loss == expected and offsets.grad[0, 1].tolist() == [0] * 4
