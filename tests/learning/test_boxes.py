import pytest
import torch
from torchvision import ops

from skinrepro.imaging.boxes import paired_iou
from skinrepro.learning import boxes


def test_true_boxes(painted):
    _, masks = painted
    masks[1] = 0
    assert boxes.true_boxes(masks).tolist() == [[20, 16, 70, 40], [0, 0, 0, 0]]


def test_paired_iou_is_torchvisions():
    torch.manual_seed(0)
    some = boxes.jittered(torch.tensor([10.0, 10, 30, 40]).expand(30, 4), 0.3) + 20 * torch.rand(30, 1)
    assert torch.allclose(paired_iou(some[:, None], some), ops.box_iou(some, some))
    assert paired_iou(some.numpy()[:, None], some.numpy()) == pytest.approx(ops.box_iou(some, some).numpy())


@pytest.mark.parametrize("seed", range(5))
def test_paste_undoes_crop(painted, seed):
    torch.manual_seed(seed)
    _, masks = painted
    windows = boxes.widened(boxes.jittered(boxes.true_boxes(masks), 0.03), 0.3)
    crops = boxes.crop(masks, windows, (200, 200))
    assert torch.equal(boxes.paste(crops, windows, (96, 64)) > 0.5, masks > 0.5)
