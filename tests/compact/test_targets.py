import numpy as np
import torch

from skinrepro.compact import pieces, targets
from skinrepro.compact.losses import student_losses, teacher_losses
from skinrepro.compact.settings import DEFAULT, DRAWN, IS_KNOWN, TIGHT
from skinrepro.compact.tightness import is_tight, tightness
from skinrepro.imaging.masks import grow
from skinrepro.imaging.stacks import Stack
from skinrepro.learning.device import CPU, as_batch

SIZE = (64, 48)


def tight_loose_and_empty(drawn):
    return Stack(np.stack([drawn.image] * 3), np.stack([drawn.mask, grow(drawn.mask, 25), 0 * drawn.mask > 0]))


def test_tightness_tells_a_traced_edge_from_a_margin(drawn):
    assert is_tight(drawn.image, drawn.mask) and abs(tightness(drawn.image, grow(drawn.mask, 25))) < 0.1
    assert tightness(drawn.image, np.ones_like(drawn.mask)) == tightness(drawn.image, np.zeros_like(drawn.mask)) == 0


def test_a_loose_mask_teaches_the_teacher_nothing_about_the_tight_outline(drawn):
    maps = as_batch(targets.as_drawn(tight_loose_and_empty(drawn)).masks, CPU)
    logits = torch.zeros(3, 2, *drawn.mask.shape, requires_grad=True)
    sum(teacher_losses(logits, maps).values()).backward()
    assert logits.grad.abs().amax(dim=(2, 3)).gt(0).tolist() == [[True, True], [True, False], [True, False]]


def test_the_students_targets_blend_masks_with_teachers_but_not_on_plain_skin(drawn):
    def unsure(images):
        return np.full((len(images), 2, *drawn.mask.shape), 0.4)

    taught = targets.with_foreign(targets.as_taught(tight_loose_and_empty(drawn), unsure, (0.5, 1.0)))
    peaks = taught.masks.max(axis=(1, 2))[:, [DEFAULT, TIGHT, IS_KNOWN, DRAWN]]
    assert peaks.tolist() == [[178, 255, 255, 255], [178, 102, 255, 255], [0, 0, 255, 0], [0, 0, 0, 0]]


def test_the_student_does_best_by_copying_its_teachers_doubt():
    maps = torch.full((1, 4, 8, 8), 0.7)
    losses = [
        student_losses(torch.full((1, 2, 8, 8), chance).logit(), torch.zeros(1, 3), maps)["default"]
        for chance in (0.6, 0.7, 0.8)
    ]
    assert np.argmin(losses) == 1


def test_pieces_of_skin_show_no_lesion_and_close_ups_all_of_it():
    mask = np.zeros((384, 512), bool)
    mask[150:210, 230:300] = True
    image = np.where(mask[..., None], np.uint8(60), np.full((384, 512, 3), 200, np.uint8))
    for seed in range(10):
        random = np.random.default_rng(seed)
        for skin, empty in pieces.skin_pieces(image, mask, SIZE, random) + pieces.erased(image, mask, random):
            assert skin.min() > 180 and not empty.any()
        ((close_up, lesion),) = pieces.close_ups(image, mask, SIZE, random)
        assert close_up[lesion].mean() < 70 and lesion.mean() > 4 * mask.mean()
