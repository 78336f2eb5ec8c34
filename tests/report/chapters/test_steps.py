"""The cells in which a chapter follows one image, run on their own."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image

import skinrepro
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.report.chapters.lesions import lesion_of
from skinrepro.report.style import Shown
from skinrepro.runs import Run
from skinrepro.superpixels.lf_slic import lf_slic
from skinrepro.support.errors import UsageError


@pytest.fixture
def run(small_dataset, tmp_path):
    return Run.start(tmp_path / "run", data=str(small_dataset))


@pytest.fixture
def follow(root, monkeypatch):
    """Run a chapter up to its experiment, and return its variables. The plates are built, but not rasterised."""
    monkeypatch.setattr("skinrepro.report.chapters.plates.rendered", lambda figure, kind: b"picture")

    def steps(chapter, run):
        (path,) = root.glob(f"notebooks/{chapter}_*.ipynb")
        names = {"plates": []}
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if "## The experiment" in source:
                return names
            if "parameters" in cell["metadata"].get("tags", ()):
                names["out"] = run.folder
            elif cell["cell_type"] == "code" and not source.startswith("show("):
                exec(re.sub(r"^draw\..*", r"plates.append(\g<0>)", source, flags=re.M), names)

    return steps


def test_the_detectors_steps_give_its_own_box(follow, run):
    names = follow("02", run)
    whole = names["detector"](names["image"])
    assert names["kept"].boxes[0, 0].tolist() == pytest.approx(whole[0, :4].tolist(), abs=0.01)


def test_the_two_stages_give_the_methods_mask(follow, run):
    names = follow("04", run)
    assert score(names["mask"], skinrepro.segment(names["lesion"].image, "two-stage"))["JI"] > 0.95


def test_lf_slics_steps_give_its_own_regions_and_mask(follow, run):
    names = follow("05", run)
    steps = lf_slic(names["lesion"].image)
    assert np.array_equal(names["regions"], steps.rounds[0])
    assert np.array_equal(names["mask"], steps.mask)

    inner, outer = steps.graph.edges.T
    neighbours = outer[names["members"][inner]]
    passing = neighbours[names["g"][neighbours] <= names["bound"]]
    assert len(passing) and (steps.rounds[1][passing] >= 0).all()


@pytest.mark.parametrize("chapter", ["02", "03", "04", "05", "06"])
def test_a_blank_image_without_a_lesion_does_not_stop_a_chapter(follow, small_dataset, tmp_path, chapter):
    for path in (small_dataset / "validation").rglob("*.png"):
        Image.new("RGB", (60, 90), "tan" if path.parent.name == "images" else "black").save(path)
    plates = follow(chapter, Run.start(tmp_path / "run", data=str(small_dataset)))["plates"]
    assert len(plates) >= 2 and all(isinstance(plate, Shown) for plate in plates)


def test_a_users_own_validation_image_is_followed_under_its_name(small_dataset, tmp_path):
    own = shutil.copytree(small_dataset, tmp_path / "clinic")
    for path in list(own.rglob("*.png")):
        path.rename(path.with_name(path.name.replace("synthetic", "mole")))
    run = Run.start(tmp_path / "run", data=str(own))

    clearest, hardest = lesion_of(run), lesion_of(run, -1)
    assert {clearest.name, hardest.name} == {"mole_10000", "mole_10001"}
    photograph = np.array(Image.open(own / "validation" / "images" / f"{clearest.name}.png"))
    assert np.array_equal(clearest.image, resize(photograph, size_of(clearest.image)))
    with pytest.raises(UsageError, match="up to 1"):
        lesion_of(run, 2)


def test_a_phantom_is_called_synthetic_even_in_a_users_folder(run):
    assert "synthetic phantom" in lesion_of(run).name
