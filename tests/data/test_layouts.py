import numpy as np
import pytest

from skinrepro.data import cache, check
from skinrepro.data.layouts import open_dataset
from skinrepro.data.manifests import official_images
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize
from skinrepro.support.errors import InputError


def make(folder, *names, shape=(20, 30)):
    for name in names:
        write_image(folder / name, np.pad(np.full(np.subtract(shape, 10), 255, np.uint8), 5))
    return folder


def pairs(dataset):
    return [(sample.image.name, sample.mask.name, sample.split) for sample in dataset.samples]


def test_isic(tmp_path):
    images, masks = "ISIC-2017_Test_v2_Data/ISIC_0012086", "ISIC-2017_Test_v2_Part1_GroundTruth/ISIC_0012086"
    dataset = open_dataset(make(tmp_path, f"{images}.jpg", f"{images}_superpixels.png", f"{masks}_Segmentation.png"))
    assert pairs(dataset) == [("ISIC_0012086.jpg", "ISIC_0012086_Segmentation.png", "test")]
    assert (dataset.name, check.problems(dataset), len(check.missing(dataset))) == ("isic2017", [], 2749)


@pytest.mark.parametrize(
    "names",
    [
        (
            "IMD002/IMD002_Dermoscopic_Image/IMD002.bmp",
            "IMD002/IMD002_lesion/IMD002_lesion.bmp",
            "IMD002/IMD002_roi/IMD002_R1_Label4.bmp",
        ),
        ("trainx/IMD002.bmp", "trainy/IMD002_lesion.bmp"),
    ],
)
def test_ph2(tmp_path, names):
    dataset = open_dataset(make(tmp_path, *names))
    assert (dataset.name, dataset.problems, pairs(dataset)) == (
        "ph2",
        (),
        [("IMD002.bmp", "IMD002_lesion.bmp", "test")],
    )


def test_own_folders_pair_by_id_and_split_the_same_way_every_time(tmp_path):
    make(
        tmp_path,
        *(f"images/{n}_lesion.JPG" for n in range(10)),
        *(f"masks/{n}_lesion{'_mask' * (n % 2)}.png" for n in range(10)),
    )
    dataset = open_dataset(tmp_path)
    assert all(sample.mask.name.startswith(sample.id) for sample in dataset.samples)
    assert len(dataset.samples) == 10
    assert dataset == open_dataset(tmp_path)


def test_the_check_names_each_problem(tmp_path, cli):
    make(tmp_path, "images/fine.jpg", "masks/fine.png", "images/lonely.jpg", "masks/orphan.png", "images/wide.jpg")
    make(tmp_path, "images/twice.jpg", "images/twice.png", "masks/twice.png")
    make(tmp_path, "masks/wide.png", shape=(20, 31))
    status, said = cli("data", "check", tmp_path)
    assert status == 1 and "fine.jpg" not in said
    assert all(
        words in said for words in ("lonely.jpg: an image with no mask", "orphan.png: a mask", "31×20", "share one id")
    )


def test_an_empty_folder_says_what_is_expected(tmp_path):
    with pytest.raises(InputError, match="images/"):
        open_dataset(tmp_path)


def test_the_stored_splits_and_folds():
    rows = official_images()
    assert rows["split"].value_counts().to_dict() == {"train": 2000, "test": 600, "validation": 150}
    assert rows[rows["split"] == "train"]["fold"].value_counts().to_dict() == dict.fromkeys(range(5), 400)
    assert rows["detection_split"].value_counts().to_dict() == {"train": 1400, "validation": 400, "test": 200}


def test_the_cache_decodes_once_and_notices_a_change(small_dataset, monkeypatch):
    sample = open_dataset(small_dataset).samples[0]
    first = cache.load(sample, (32, 24))
    with monkeypatch.context() as patch:
        patch.setattr(cache, "read_reduced", None)
        assert np.array_equal(cache.load(sample, (32, 24))[0], first[0])
    write_image(sample.mask, np.ones((96, 128), bool))
    assert cache.load(sample, (32, 24))[1].all() and not first[1].all()


def test_a_phantoms_seed_fixes_its_scene():
    assert np.array_equal(phantom(4).image, phantom(4).image) and not np.array_equal(phantom(4).mask, phantom(5).mask)
    assert score(resize(phantom(4, (1024, 768)).mask, (512, 384)), phantom(4).mask)["JI"] > 0.97
