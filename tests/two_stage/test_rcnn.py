import pytest
import torch
from torchvision import ops

from skinrepro.imaging.boxes import paired_iou
from skinrepro.two_stage.rcnn import LESION_IOU, bilinear_crops, training_regions
from skinrepro.two_stage.regions import Regions
from skinrepro.two_stage.settings import DetectorSettings

TRUTH = torch.tensor([0.0, 0, 100, 100])


def test_bilinear_crops_equal_roi_align():
    features = torch.rand(2, 5, 9, 12)
    boxes = torch.tensor([[[1.2, 0.4, 8.0, 7.7], [0, 0, 12, 9]], [[3, 2, 4, 8.5], [5.5, 1, 11, 3]]])
    expected = ops.roi_align(features, list(boxes), 14, sampling_ratio=1, aligned=True)
    assert torch.allclose(bilinear_crops(features, boxes), expected, atol=1e-5)


def drawn_regions(lesions, backgrounds, images=400, **settings):
    """Eight regions an image, from proposals that are told apart by their widths. Those of 200 are not valid."""
    torch.manual_seed(0)
    widths = [*range(90, 90 + lesions), *range(10, 10 + backgrounds), 200, 200]
    boxes = torch.tensor([[0.0, 0, width, 100] for width in widths]).expand(images, -1, 4)
    proposals = Regions(boxes, scores=boxes[..., 2], valid=boxes[..., 2] < 200)
    return training_regions(proposals, TRUTH.expand(images, 4), DetectorSettings(training_regions=8, **settings))


@pytest.mark.parametrize(
    ("lesions", "backgrounds", "jittered", "expected"),
    [(9, 9, 0, 4), (9, 9, 2, 6), (0, 9, 0, 1), (9, 2, 0, 6), (1, 2, 0, 4)],
    ids=["half", "three quarters", "only the true box", "few backgrounds", "too few: each twice"],
)
def test_how_many_training_regions_are_lesions(lesions, backgrounds, jittered, expected):
    regions = drawn_regions(lesions, backgrounds, jittered_regions=jittered)
    assert ((paired_iou(TRUTH, regions) >= LESION_IOU).sum(dim=1) == expected).all()
    assert not (regions[..., 2] == 200).any()


def test_training_regions_are_drawn_evenly_and_without_repeats():
    widths = drawn_regions(lesions=7, backgrounds=8)[..., 2]
    assert all(len(set(row)) == 8 for row in widths.tolist())
    _, counts = widths.unique(return_counts=True)
    assert len(counts) == 16 and (counts / 400 - 0.5).abs().max() < 0.1
