import numpy as np
import pytest
from safetensors.numpy import save_file

import skinrepro
from skinrepro.learning.records import FORMAT, SHIPPED_WEIGHTS, read_weights_record
from skinrepro.superpixels.refined.voting import Voters, refined_segmenter
from skinrepro.support.errors import UsageError

SHIPPED = SHIPPED_WEIGHTS / "lf-slic-refined.safetensors"


def test_saved_trees_come_back_with_their_record(tmp_path):
    voters = Voters.load(SHIPPED)
    path = tmp_path / "trees.safetensors"
    voters.save(path, {"format": FORMAT, "about": {"dataset": "mine"}})

    again = Voters.load(path)
    assert np.array_equal(again.first, voters.first) and np.array_equal(again.second, voters.second)
    assert read_weights_record(path) == {"format": FORMAT, "kind": "Trees", "about": {"dataset": "mine"}}


def test_a_file_without_a_record_loads_when_named(tmp_path, drawn):
    voters = Voters.load(SHIPPED)
    path = tmp_path / "lf-slic-refined.safetensors"
    save_file({"first": voters.first, "second": voters.second}, path, metadata={"format": "1"})

    mask = skinrepro.segment(drawn.image, "lf-slic-refined", weights=path)
    assert mask.any() and np.array_equal(mask, skinrepro.segment(drawn.image, "lf-slic-refined"))


def test_the_named_trees_are_the_ones_that_vote(tmp_path, drawn):
    voters = Voters.load(SHIPPED)
    voters.second[:, :, -1] = -1  # every leaf votes for skin
    path = tmp_path / "trees.safetensors"
    voters.save(path, {"format": FORMAT, "about": {}})
    assert not skinrepro.segment(drawn.image, "lf-slic-refined", weights=path).any()


@pytest.mark.parametrize(
    "tensors",
    [{"stem.weight": np.zeros((4, 3), np.float32)}, {"first": np.zeros(5), "second": np.zeros(5)}],
    ids=["a network", "other shapes"],
)
def test_other_weights_are_refused(tmp_path, tensors):
    save_file(tensors, tmp_path / "other.safetensors")
    with pytest.raises(UsageError, match="other weights than the trees of lf-slic-refined"):
        refined_segmenter(tmp_path / "other.safetensors")


@pytest.mark.parametrize("length", [0, 100, 100_000])
def test_a_file_that_was_cut_short_is_refused(tmp_path, length):
    (tmp_path / "cut.safetensors").write_bytes(SHIPPED.read_bytes()[:length])
    with pytest.raises(UsageError, match="not a whole weights file"):
        refined_segmenter(tmp_path / "cut.safetensors")
