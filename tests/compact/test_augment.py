import torch

from skinrepro.compact.augment import other_cameras, plain_skin, reframe


def small_lesions():
    torch.manual_seed(0)
    masks = torch.zeros(64, 1, 64, 96)
    masks[..., 28:36, 44:52] = 1
    return 1 - masks.expand(-1, 3, -1, -1), masks


def test_plain_skin_holds_no_lesion():
    images, masks = plain_skin(*small_lesions(), chance=1.0)
    emptied = masks.amax((1, 2, 3)) == 0
    assert emptied.any() and images[emptied].min() > 0.99
    assert (images[~emptied].amin((1, 2, 3)) == 0).all()


def test_reframing_moves_images_and_masks_together():
    images, masks = reframe(*small_lesions())
    assert torch.allclose(images[:, :1], 1 - masks, atol=1e-5)
    areas = masks.sum((1, 2, 3)).round()
    assert (areas == 0).any() and (areas == 64).any() and (areas > 500).any()


def test_what_a_black_corner_hides_is_no_lesion():
    torch.manual_seed(0)
    images, masks = other_cameras(torch.full((64, 3, 24, 32), 0.7), torch.ones(64, 1, 24, 32))
    hidden = masks[:, 0] == 0
    assert hidden.any() and images[:, 0][hidden].max() < 0.3
    assert images[:, 0][~hidden].min() > 0.1
