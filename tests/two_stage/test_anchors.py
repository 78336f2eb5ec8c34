import pytest
import torch

from skinrepro.two_stage.anchors import label_anchors, make_anchors
from skinrepro.two_stage.settings import DetectorSettings


def test_the_papers_anchors():
    anchors = make_anchors(DetectorSettings(), 16).view(11, 11, 9, 4)
    sides = anchors[0, 0, :, 2:] - anchors[0, 0, :, :2]
    assert sides.prod(1).sqrt().tolist() == pytest.approx([128] * 3 + [256] * 3 + [512] * 3)
    assert (sides[:3, 1] / sides[:3, 0]).tolist() == pytest.approx([1, 0.5, 2])
    assert (anchors[0, 1, 0] - anchors[0, 0, 0]).tolist() == [48, 0, 48, 0]


def test_labels_of_a_large_lesion_a_tiny_one_and_none():
    anchors = torch.tensor([[0, 0, 10, height] for height in (10.0, 7.5, 5, 3)])
    truth = torch.tensor([[0.0, 0, 10, 10], [0, 0, 10, 1], [0, 0, 0, 0]])
    labels = label_anchors(anchors, truth, DetectorSettings())
    assert labels.tolist() == [[1, 1, -1, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
