import torch

from skinrepro.learning.augment import augment


def test_images_and_masks_move_together(painted):
    torch.manual_seed(0)
    images, masks = augment(*(part.repeat(16, 1, 1, 1) for part in painted), strength=1.0)
    assert not torch.equal(masks[0], masks[1])
    for image, mask in zip(images[:, 1], masks[:, 0], strict=True):
        assert image[mask > 0.9].max() < image[mask < 0.1].min()


def test_no_strength_only_mirrors(painted):
    torch.manual_seed(0)
    image = painted[0][0]
    images, _ = augment(*(part.repeat(16, 1, 1, 1) for part in painted), strength=0.0)
    views = torch.stack([image, image.flip(1), image.flip(2), image.flip(1, 2)])
    errors, nearest = (images[:, None] - views).abs().amax((2, 3, 4)).min(dim=1)
    assert errors.max() < 1e-4 and set(nearest.tolist()) == {0, 1, 2, 3}
