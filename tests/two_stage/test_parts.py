import pytest
import torch
from torchvision import ops

from skinrepro.compact.augment import other_cameras, plain_skin, reframe
from skinrepro.learning import boxes
from skinrepro.learning.augment import augment
from skinrepro.two_stage import anchors as anchoring
from skinrepro.two_stage.detector import Detector
from skinrepro.two_stage.rcnn import bilinear_crops
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings
from skinrepro.two_stage.skinnet import SkinNet, dice_loss

SMALL = {"size": (96, 64), "backbone": "resnet18", "training_regions": 4}


def painted(count=2):
    masks = torch.zeros(count, 1, 64, 96)
    masks[..., 16:40, 20:70] = 1
    return (0.9 - 0.7 * masks).expand(-1, 3, -1, -1), masks


def test_the_papers_anchors():
    anchors = anchoring.make_anchors(DetectorSettings(), 16).view(11, 11, 9, 4)
    sides = anchors[0, 0, :, 2:] - anchors[0, 0, :, :2]
    assert sides.prod(1).sqrt().tolist() == pytest.approx([128] * 3 + [256] * 3 + [512] * 3)
    assert (sides[:3, 1] / sides[:3, 0]).tolist() == pytest.approx([1, 0.5, 2])
    assert (anchors[0, 1, 0] - anchors[0, 0, 0]).tolist() == [48, 0, 48, 0]


def test_anchor_labels():
    anchors = torch.tensor([[0, 0, 10, height] for height in (10.0, 7.5, 5, 3)])
    truth = torch.tensor([[0.0, 0, 10, 10], [0, 0, 10, 1], [0, 0, 0, 0]])
    assert anchoring.label_anchors(anchors, truth, DetectorSettings()).tolist() == [
        [1, 1, -1, 0],
        [0, 0, 0, 1],
        [0] * 4,
    ]


def test_bilinear_crops_equal_roi_align():
    features, regions = torch.rand(2, 5, 9, 12), [torch.tensor([[1.2, 0.4, 8.0, 7.7], [0, 0, 12, 9]])] * 2
    assert torch.allclose(
        bilinear_crops(features, regions), ops.roi_align(features, regions, 14, 1, 1, True), atol=1e-5
    )


def test_the_resnet_is_split_as_in_the_paper():
    detector = Detector(DetectorSettings()).eval()
    assert detector.base(torch.zeros(1, 3, 64, 64)).shape == (1, 1024, 4, 4)
    assert detector.rpn.maps.out_channels == 9 * 5 and detector.rcnn.outputs.in_features == 2048


def test_the_four_steps_reach_the_right_parts():
    detector, reached = Detector(DetectorSettings(**SMALL)), []
    for losses in detector.training_steps(*painted()):
        detector.zero_grad()
        sum(losses.values()).backward()
        reached.append({name.split(".")[0] for name, p in detector.named_parameters() if p.grad is not None})
    assert reached == [{"base", "rpn"}, {"base", "rcnn"}, {"rpn"}, {"rcnn"}]


@pytest.mark.parametrize("stages", [1, 2, 3, 4])
def test_any_depth_copes_with_no_lesion(stages):
    images, masks = painted()
    detector = Detector(DetectorSettings(**SMALL, base_stages=stages, minimum_score=1.1))
    assert all(loss.isfinite() for step in detector.training_steps(images, 0 * masks) for loss in step.values())
    assert detector.eval()(images).tolist() == [[0] * 5] * 2


def test_dice_loss():
    masks = painted()[1]
    assert (dice_loss(masks, masks).item(), dice_loss(1 - masks, masks).item()) == pytest.approx((0, 1), abs=1e-5)


def test_no_box_means_the_whole_image():
    network, images = SkinNet(SkinNetSettings(size=(32, 32), crops=True, width=4)).eval(), painted(1)[0]
    assert torch.equal(
        network.probability(images, torch.zeros(1, 4)), network.probability(images, boxes.frame_of(images)[None])
    )


@pytest.mark.parametrize("seed", range(5))
def test_paste_undoes_crop(seed):
    torch.manual_seed(seed)
    masks = painted()[1]
    assert boxes.true_boxes(masks).tolist() == [[20, 16, 70, 40]] * 2
    windows = boxes.widened(boxes.jittered(boxes.true_boxes(masks), 0.03), 0.3)
    assert torch.equal(
        boxes.paste(boxes.crop(masks, windows, (200, 200)), windows, (96, 64), (96, 64)) > 0.5, masks > 0.5
    )


def test_plain_skin_holds_no_lesion():
    torch.manual_seed(0)
    masks = torch.zeros(32, 1, 64, 96)
    masks[..., 28:36, 44:52] = 1
    images, masks = plain_skin(1 - masks.expand(-1, 3, -1, -1), masks, 1.0)
    emptied = masks.amax((1, 2, 3)) == 0
    assert emptied.any() and images[emptied].min() > 0.99 and (images[~emptied].amin((1, 2, 3)) == 0).all()


def test_augmentation_moves_images_and_masks_together():
    torch.manual_seed(0)
    images, masks = reframe(*augment(*painted(32), 1.0))
    assert not torch.equal(masks[0], masks[1])
    for image, mask in zip(images[:, 1], masks[:, 0], strict=True):
        if (mask > 0.9).any() and (mask < 0.1).any():
            assert image[mask > 0.9].max() < image[mask < 0.1].min()
    assert (other_cameras(images, masks)[1] <= masks).all()
