import pytest
import torch
from torchvision import ops

from skinrepro.learning.boxes import jittered
from skinrepro.two_stage.regions import inside_frame, non_maximum_suppression


@pytest.mark.parametrize("iou", [0.1, 0.7])
def test_suppression_keeps_what_torchvision_keeps(iou):
    torch.manual_seed(0)
    boxes = jittered(torch.tensor([20.0, 20, 50, 40]).expand(6, 60, 4), 0.2) + 15 * torch.randn(6, 60, 1)
    boxes[-1] += 500  # wholly outside the frame
    tied_scores = torch.randint(10, (6, 60)).float()
    regions = inside_frame(boxes, tied_scores, (64, 48))
    kept = non_maximum_suppression(regions, iou, count=12)

    assert kept.valid.any() and not kept.valid.all()
    for image, valid in enumerate(regions.valid):
        candidates = regions.boxes[image][valid]
        expected = candidates[ops.nms(candidates, tied_scores[image][valid], iou)[:12]]
        assert torch.equal(kept.boxes[image][kept.valid[image]], expected)
