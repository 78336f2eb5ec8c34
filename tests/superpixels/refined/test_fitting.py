import numpy as np

from skinrepro.data.phantoms import phantom
from skinrepro.imaging.scores import score
from skinrepro.superpixels.refined.fitting import fit_voters


def test_trees_fitted_on_a_few_phantoms_outline_another(drawn):
    some = [phantom(seed, (256, 192)) for seed in range(10, 18)]
    images = np.array([one.image for one in some])
    masks = np.array([one.mask for one in some])
    voters = fit_voters(images, masks, trees=40)
    assert score(voters.outline(drawn.image).mask((512, 384)), drawn.mask)["JI"] > 0.8
