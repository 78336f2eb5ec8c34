import numpy as np
import pytest

from skinrepro.data.check import checked_dataset
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.decoding import picture_size
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize
from skinrepro.support.errors import InputError


def test_an_inverted_mask_is_noticed_though_the_dataset_has_passed_before(small_dataset):
    mask = checked_dataset(small_dataset).samples[0].mask
    write_image(mask, ~read_mask(mask))
    with pytest.raises(InputError, match="looks inverted"):
        checked_dataset(small_dataset)


def test_masks_that_are_all_empty_are_refused(small_dataset):
    for sample in open_dataset(small_dataset).samples:
        write_image(sample.mask, np.zeros((96, 128), bool))
    with pytest.raises(InputError, match="Every mask is empty"):
        checked_dataset(small_dataset)


def test_a_reduced_copy_keeps_ids_splits_and_lesions(small_dataset, tmp_path, cli):
    command = "data", "reduce", small_dataset, "--out", tmp_path / "small", "--size", "64x64"
    assert cli(*command)[0] == 0
    for full, small in zip(*(checked_dataset(f).samples for f in (small_dataset, tmp_path / "small")), strict=True):
        assert (small.id, small.split, picture_size(small.image)) == (full.id, full.split, (64, 64))
        assert score(resize(read_mask(small.mask), (128, 96)), read_mask(full.mask))["JI"] > 0.9
    assert cli(*command)[0] == 2
