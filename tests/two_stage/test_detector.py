import pytest
import torch

from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.settings import DetectorSettings

SMALL = {"size": (96, 64), "backbone": "test_resnet", "training_regions": 4}


def test_the_resnet_is_split_as_in_the_paper():
    detector = Detector(DetectorSettings()).eval()
    assert detector.base(torch.zeros(1, 3, 64, 64)).shape == (1, 1024, 4, 4)
    assert detector.rpn.maps.out_channels == 9 * 5 and detector.rcnn.outputs.in_features == 2048


def test_the_four_steps_reach_the_right_parts(painted):
    detector = Detector(DetectorSettings(**SMALL))
    reached = []
    for losses in detector.training_steps(*painted):
        detector.zero_grad()
        sum(losses.values()).backward()
        reached.append({name.split(".")[0] for name, part in detector.named_parameters() if part.grad is not None})
    assert reached == [{"base", "rpn"}, {"base", "rcnn"}, {"rpn"}, {"rcnn"}]


@pytest.mark.parametrize("stages", [1, 2, 3, 4])
def test_any_depth_copes_with_no_lesion(painted, stages):
    images, masks = painted
    detector = Detector(DetectorSettings(**SMALL, base_stages=stages, minimum_score=1.1))
    for losses in detector.training_steps(images, 0 * masks):
        total = sum(losses.values())
        total.backward()
        assert total.isfinite()
    assert all(parameter.grad.isfinite().all() for parameter in detector.parameters())
    assert detector.eval()(images).tolist() == [[0] * 5] * 2


@torch.no_grad()
def test_with_voting_a_mirrored_image_gives_the_mirrored_box():
    torch.manual_seed(0)
    detector = Detector(DetectorSettings(**SMALL, voting=True, minimum_score=0)).eval()
    torch.nn.init.normal_(detector.rcnn.outputs.weight, std=1)
    image = torch.rand(1, 3, 128, 192)  # twice the network's size
    left, top, right, bottom, score = detector(image)[0].tolist()
    assert score > 0
    assert detector(image.flip(3))[0, :4].tolist() == pytest.approx([192 - right, top, 192 - left, bottom], abs=0.1)
    assert detector(image.flip(2))[0, :4].tolist() == pytest.approx([left, 128 - bottom, right, 128 - top], abs=0.1)
