import numpy as np
import pytest
from scipy.special import logit

from skinrepro.superpixels.refined.trees import as_array, averaged, chance_of_lesion, fit_model


@pytest.fixture(scope="module")
def model():
    """A rule with noise on it, so that the trees grow to their full depth."""
    rng = np.random.default_rng(0)
    cues = rng.normal(size=(6000, 8))
    lesion = cues[:, 0] - cues[:, 2] * cues[:, 5] + rng.normal(0, 0.3, 6000) > 0.8
    return fit_model(cues, lesion, weights=rng.uniform(1, 3, 6000), count=40)


@pytest.fixture
def unseen():
    return np.random.default_rng(1).normal(size=(2000, 8))


def test_the_array_predicts_what_scikit_learn_does(model, unseen):
    expected = model.predict_proba(unseen)[:, 1]
    assert np.ptp(expected) > 0.5
    assert chance_of_lesion(as_array(model), unseen) == pytest.approx(expected, abs=1e-6)


def test_averaging_takes_the_mean_of_the_log_odds(model, unseen):
    early, late = np.split(as_array(model), 2)
    mean = (logit(chance_of_lesion(early, unseen)) + logit(chance_of_lesion(late, unseen))) / 2
    assert logit(chance_of_lesion(averaged(early, late), unseen)) == pytest.approx(mean, abs=1e-9)
