import cv2
import numpy as np
import pytest
from skimage import measure, segmentation

from skinrepro.imaging.sizes import resize
from skinrepro.superpixels import slic
from skinrepro.superpixels.quality import best_jaccard, boundary_recall
from skinrepro.superpixels.seeds import gaussian_seeds
from skinrepro.support.errors import InputError


@pytest.mark.parametrize("seeding", ["grid", "anywhere", "in a corner"])
@pytest.mark.parametrize("seed", range(5))
def test_labels_are_a_partition_into_connected_pieces(seed, seeding):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(16, 90, 2)
    noise = rng.integers(0, 256, (height, width, 3), np.uint8)
    anywhere = rng.uniform(0, [width - 1, height - 1], (rng.integers(1, 60), 2))
    seeds = {"grid": None, "anywhere": anywhere, "in a corner": np.sqrt(anywhere)}[seeding]

    labels = slic(noise, n_segments=(1, 30, 10**5)[seed % 3], seeds=seeds)

    assert labels.shape == (height, width)
    assert np.array_equal(np.unique(labels), np.arange(labels.max() + 1))
    assert measure.label(labels + 1, connectivity=1).max() == labels.max() + 1


@pytest.mark.parametrize("threads", [2, 5])
def test_the_number_of_threads_changes_nothing(drawn, threads):
    image = resize(drawn.image, (1021, 763))
    usual = cv2.getNumThreads()
    try:
        cv2.setNumThreads(1)
        alone = slic(image)
        cv2.setNumThreads(threads)
        assert np.array_equal(slic(image), alone)
    finally:
        cv2.setNumThreads(usual)


def test_no_superpixel_crosses_a_sharp_edge():
    truth = np.hypot(*(np.indices((96, 128)) - 50)) < 31
    image = np.where(truth[..., None], 40, [220, 180, 160]).astype(np.uint8)
    assert best_jaccard(slic(image, 60), truth) > 0.995


def test_it_follows_borders_as_well_as_scikit_image(drawn):
    ours = slic(drawn.image, 300)
    theirs = segmentation.slic(drawn.image, 300, start_label=0)
    assert ours.max() == pytest.approx(300, rel=0.1)
    assert boundary_recall(ours, drawn.mask) > boundary_recall(theirs, drawn.mask) - 0.05


def test_dense_seeds_give_small_superpixels():
    crowd = gaussian_seeds(np.array([[40.0, 50]]), (200, 100), count=60, sigma_px=12, seed=0)
    plain = np.full((100, 200, 3), 128, np.uint8)
    labels = slic(plain, seeds=np.vstack([crowd, [170, 50]]), max_iterations=2)
    areas = np.bincount(labels.ravel())
    assert areas[labels[50, 190]] > 20 * areas[labels[50, 40]]


@pytest.mark.parametrize("wrong", [{"seeds": [[5, 450]]}, {"seeds": []}, {"seeds": [[np.nan, 1]]}, {"n_segments": 0}])
def test_wrong_arguments(drawn, wrong):
    with pytest.raises(InputError):
        slic(drawn.image, **wrong)
