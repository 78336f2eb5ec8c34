import numpy as np
import pytest

from skinrepro.superpixels.lf_slic import working_copy
from skinrepro.superpixels.refined.cues import as_table, first_cues, second_cues
from skinrepro.superpixels.refined.scene import CleanedImage
from skinrepro.superpixels.refined.settings import REFINED

FIRST = """
    colour_L colour_a colour_b offset_L offset_a offset_b relative_offset_L relative_offset_a relative_offset_b
    distance_from_skin relative_distance_from_skin likeness fine_texture coarse_texture cleaned_away
    labelled_lesion in_lf_slic_mask likeness_rank lightness_rank barrier relative_barrier
    towards_frame distance_from_middle distance_from_lesion in_view
    likeness_near fine_texture_near coarse_texture_near offset_a_near in_lf_slic_mask_near
    likeness_mid fine_texture_mid coarse_texture_mid offset_a_mid in_lf_slic_mask_mid
    likeness_far fine_texture_far coarse_texture_far offset_a_far in_lf_slic_mask_far
    image_contrast image_likeness image_lf_slic_share
"""
ADDED = """
    chance depth relative_depth hull_depth relative_hull_depth
    second_offset_L second_offset_a second_offset_b local_offset_L local_offset_a local_offset_b
    second_likeness local_likeness
    chance_near second_likeness_near possible_near chance_mid second_likeness_mid possible_mid
    chance_far second_likeness_far possible_far
    guess_radius guess_contrast guess_offset_L guess_offset_a guess_offset_b guess_chance expected_over_guessed_area
"""


@pytest.fixture(scope="module")
def scene(drawn):
    return CleanedImage.of(drawn.image, REFINED)


@pytest.fixture(scope="module")
def in_lesion(scene, drawn):
    return scene.at_centres(working_copy(drawn.mask, REFINED))


def test_the_cues_stand_in_the_order_that_the_shipped_trees_know(scene, in_lesion):
    first = first_cues(scene)
    second = second_cues(scene, first, in_lesion.astype(float))
    assert list(first) == FIRST.split()
    assert list(second) == FIRST.split() + ADDED.split()
    assert as_table(second).shape == (len(in_lesion), len(second))


def test_the_cues_mean_what_their_names_say(scene, in_lesion, drawn):
    cues = second_cues(scene, first_cues(scene), in_lesion.astype(float))
    for name in ("likeness", "second_likeness"):
        assert np.median(cues[name][in_lesion]) == pytest.approx(1, abs=0.25)
        assert np.median(cues[name][~in_lesion]) == pytest.approx(0, abs=0.1)
    assert np.median(cues["depth"][in_lesion]) > 0 > np.median(cues["depth"][~in_lesion])
    assert not cues["barrier"][scene.graph.on_border].any()
    true_radius = np.sqrt(working_copy(drawn.mask, REFINED).sum() / np.pi)
    assert cues["guess_radius"] == pytest.approx(true_radius, rel=0.1)


@pytest.mark.parametrize("chance", [0.0, 1.0])
def test_every_cue_is_finite_on_a_plain_picture_whatever_the_guess(chance):
    scene = CleanedImage.of(np.full((96, 128, 3), 150, np.uint8), REFINED)
    cues = second_cues(scene, first_cues(scene), np.full(len(scene.graph.areas), chance))
    assert np.isfinite(as_table(cues)).all()
