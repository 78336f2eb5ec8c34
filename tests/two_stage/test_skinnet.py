import pytest
import torch

from skinrepro.learning.boxes import frame_of, true_boxes
from skinrepro.two_stage.settings import SkinNetSettings
from skinrepro.two_stage.skinnet import SkinNet, dice_loss


def test_dice_loss(painted):
    _, masks = painted
    assert dice_loss(masks, masks).item() == pytest.approx(0, abs=1e-5)
    assert dice_loss(1 - masks, masks).item() == pytest.approx(1, abs=1e-5)


def test_nothing_is_found_outside_the_box_and_no_box_means_the_whole_image(painted):
    images, masks = painted
    network = SkinNet(SkinNetSettings(size=(64, 64), crops=True, width=4)).eval()
    assert torch.equal(network.probability(images, true_boxes(masks)) > 1e-3, masks > 0)
    whole = network.probability(images, frame_of(images).expand(2, 4))
    assert whole.min() > 0 and torch.equal(network.probability(images, torch.zeros(2, 4)), whole)
