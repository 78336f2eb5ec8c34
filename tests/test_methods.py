import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import skinrepro
from skinrepro.compact.segmenter import SHIPPED_MODEL
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize
from skinrepro.methods import METHODS
from skinrepro.support.errors import UsageError

BEST = ["default", "tight", "lf-slic-refined"]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_the_contract(method, drawn, request):
    weights = request.getfixturevalue("demo_run") if METHODS[method].needs_weights else None
    mask = skinrepro.segment(drawn.image, method, weights)
    assert mask.dtype == bool and mask.shape == drawn.mask.shape
    assert score(mask, drawn.mask)["JI"] > (0.25 if weights or method == "lf-slic" else 0.6)
    assert np.array_equal(mask, skinrepro.segment(drawn.image, method, weights))
    for size in ((16, 16), (17, 900), (301, 203)):
        assert skinrepro.segment(resize(drawn.image, size), method, weights).shape == size[::-1]
    for level in (0, 180, 255):
        assert not skinrepro.segment(np.full((90, 120, 3), level, np.uint8), method, weights).any()


@pytest.mark.parametrize("method", BEST)
def test_any_shape_of_picture(method, drawn):
    for size in np.random.default_rng(0).integers(200, 600, (12, 2)).tolist():
        assert score(skinrepro.segment(resize(drawn.image, size), method), resize(drawn.mask, size))["JI"] > 0.5


@pytest.mark.parametrize("method", BEST)
def test_artifacts_and_size_do_not_matter(method):
    large = phantom(5, (1600, 1200), ("hair", "bubbles", "ruler", "vignette"))
    masks = [
        resize(skinrepro.segment(resize(large.image, size), method), (1600, 1200))
        for size in ((256, 192), (1600, 1200))
    ]
    assert score(masks[1], large.mask)["JI"] > 0.75
    assert score(*masks)["JI"] > 0.88


@pytest.mark.parametrize("method", BEST)
def test_a_lesion_that_fills_the_frame(method):
    large, close = phantom(1, (1024, 768), ()), np.s_[130:640, 220:900]
    assert large.mask[close].mean() > 0.6
    assert score(skinrepro.segment(large.image[close], method), large.mask[close])["JI"] > 0.75


def test_files_and_folders(photo, drawn):
    masks = skinrepro.segment(photo.parent)
    assert list(masks) == [photo] and np.array_equal(masks[photo], skinrepro.segment(drawn.image))


def test_a_mismatched_torchvision_names_the_fix(tmp_path):
    (tmp_path / "torchvision.py").write_text("raise RuntimeError('operator torchvision::nms does not exist')")
    command = [sys.executable, "-c", "import skinrepro.two_stage.detector"]
    assert (
        "pip install --force-reinstall" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    )


def test_plain_skin_has_no_lesion():
    assert not any(skinrepro.segment(phantom(seed, (1024, 768), ()).image[:200, :270]).any() for seed in (0, 3, 7))


@pytest.mark.parametrize(
    "call",
    [("unet", None), ("skinnet", "nowhere"), ("lf-slic", "x"), ("skinnet", SHIPPED_MODEL)],
)
def test_wrong_calls(call, drawn):
    with pytest.raises(UsageError):
        skinrepro.segment(drawn.image, *call)


def test_a_method_that_ships_no_weights_asks_for_them(drawn, monkeypatch):
    monkeypatch.setitem(METHODS, "skinnet", replace(METHODS["skinnet"], shipped=()))
    with pytest.raises(UsageError, match="ships no weights"):
        skinrepro.segment(drawn.image, "skinnet")


def test_heavy_libraries_load_only_when_needed(photo):
    code = (
        "import sys, skinrepro.cli; assert 'numpy' not in sys.modules\n"
        "for method in ('lf-slic', 'lf-slic-refined', 'default', 'tight'): skinrepro.segment(sys.argv[1], method)\n"
        "assert not {'torch', 'timm', 'torchvision', 'onnx'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code, photo], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
