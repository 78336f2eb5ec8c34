import pytest
import torch
from safetensors.torch import load_file

import skinrepro
from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.imaging.scores import score
from skinrepro.learning import weights
from skinrepro.learning.records import read_weights_record
from skinrepro.support.errors import InputError
from skinrepro.two_stage.settings import DetectorSettings, SkinNetSettings


def test_foreign_and_future_weights_are_refused(tmp_path):
    torch.save({"a": torch.zeros(1)}, tmp_path / "pickle.safetensors")
    weights.write_tensors(tmp_path / "future.safetensors", {}, {"format": 99})
    for name, words in (("pickle", "not a whole weights file"), ("future", "Upgrade")):
        with pytest.raises(InputError, match=words):
            weights.load(tmp_path / f"{name}.safetensors", SkinNetSettings)


def test_8_bits_round_each_output_channel_on_its_own_scale(tmp_path):
    torch.manual_seed(0)
    large = torch.randn(64, 64, 3, 3) * torch.logspace(-6, 2, 64).view(-1, 1, 1, 1)
    large[5] = 0
    exact = {"small": torch.randn(8, 3, 3, 3), "running_var": torch.rand(20_000), "count": torch.tensor(7)}
    weights.write_tensors(tmp_path / "whole", {"large": large, **exact}, {})
    weights.export(tmp_path / "whole", tmp_path / "small", bits=8)

    assert load_file(tmp_path / "small")["large"].dtype == torch.int8
    back = weights.read_tensors(tmp_path / "small")
    half_a_step = large.abs().amax((1, 2, 3), keepdim=True) / 254
    assert ((back.pop("large") - large).abs() <= 1.001 * half_a_step).all()
    assert back.keys() == exact.keys() and all(torch.equal(back[name], exact[name]) for name in exact)

    weights.export(tmp_path / "small", tmp_path / "half", bits=16)
    assert [read_weights_record(tmp_path / name)["format"] for name in ("whole", "small", "half")] == [1, 2, 1]


def test_a_trained_network_keeps_its_masks_in_8_bits(tmp_path, drawn):
    small = tmp_path / "small.safetensors"
    weights.export(SHIPPED_MODEL, small, bits=8)
    assert score(skinrepro.segment(drawn.image, weights=small), skinrepro.segment(drawn.image))["JI"] > 0.99


def test_the_papers_detector_fits_in_30_mb_and_loads_offline(tmp_path):
    """The tests forbid the hub, and the settings name a pretrained backbone."""
    weights.save(tmp_path / "whole", DetectorSettings().build(), {})
    weights.export(tmp_path / "whole", tmp_path / "small", bits=8)
    assert (tmp_path / "small").stat().st_size < 30e6
    before = torch.get_rng_state()
    assert weights.load(tmp_path / "small", DetectorSettings).settings == DetectorSettings()
    assert torch.equal(torch.get_rng_state(), before)
