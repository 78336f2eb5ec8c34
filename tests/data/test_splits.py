from pathlib import Path

import pytest

from skinrepro.data.groups import group_by_name
from skinrepro.data.layouts import open_dataset
from skinrepro.data.manifests import official_images
from skinrepro.support.errors import InputError

OFFICIAL = official_images().groupby("split").head(4)["split"].to_dict()


def make(root, ids, images="images", masks="masks", ending=""):
    """Opening a dataset decodes nothing, so empty files will do."""
    for name in ids:
        for path in (root / images / f"{name}.jpg", root / masks / f"{name}{ending}.png"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()


def splits(root):
    dataset = open_dataset(root)
    assert dataset.problems == ()
    return {sample.id: sample.split for sample in dataset.samples}


def test_official_ids_keep_their_split_in_any_folder_and_beside_others(tmp_path):
    make(tmp_path, OFFICIAL)
    assert splits(tmp_path) == OFFICIAL and open_dataset(tmp_path).name == "isic2017"
    make(tmp_path, ["mine"])
    assert OFFICIAL.items() < splits(tmp_path).items() and open_dataset(tmp_path).name == "own"


def test_an_extra_pair_beside_the_official_folders(tmp_path):
    make(tmp_path, ["ISIC_0012086"], "ISIC-2017_Test_v2_Data", "ISIC-2017_Test_v2_Part1_GroundTruth", "_segmentation")
    make(tmp_path, ["mine"])
    assert splits(tmp_path)["ISIC_0012086"] == "test"


@pytest.mark.parametrize(
    ("images", "masks", "names"),
    [
        ("{}/images", "{}/masks", ("train", "valid", "test")),
        ("{}/images", "{}/masks", ("Training", "val", "Testing")),
        ("images/{}", "masks/{}", ("train", "validation", "test")),
        ("{}Imgs", "{}Masks", ("Train", "Val", "Test")),
        ("{}_images", "{}_masks", ("train", "val", "test")),
        ("ISIC2018_Task1-2_{}_Input", "ISIC2018_Task1_{}_GroundTruth", ("Training", "Validation", "Test")),
        ("ISBI2016_ISIC_Part1_{}_Data", "ISBI2016_ISIC_Part1_{}_GroundTruth", ("Training", "Validation", "Test")),
    ],
)
@pytest.mark.parametrize(
    "ids", [("a", "b", "c"), ("IMD002", "IMD003", "IMD004"), ("ISIC_0012086", "x", "ISIC_0000000")]
)
def test_folders_decide(tmp_path, images, masks, names, ids):
    for name, image_id in zip(names, ids, strict=True):
        make(tmp_path, [image_id], images.format(name), masks.format(name))
    assert [splits(tmp_path)[image_id] for image_id in ids] == ["train", "validation", "test"]
    assert open_dataset(tmp_path).name != "isic2017"


def test_an_unknown_folder_beside_known_ones_is_refused(tmp_path):
    make(tmp_path / "train", ["a"])
    make(tmp_path / "holdout", ["b"])
    with pytest.raises(InputError, match="holdout/images names no split"):
        open_dataset(tmp_path)


def test_no_image_changes_split_or_fold_when_others_are_added(tmp_path):
    make(tmp_path, [f"mole {number}" for number in range(200)])
    before = open_dataset(tmp_path)
    make(tmp_path, ["another", "IMD002", "ISIC_0000000"])
    assert set(before.samples) < set(open_dataset(tmp_path).samples)
    assert [len(before.split(name)) for name in ("train", "validation", "test")] == pytest.approx([140, 20, 40], abs=14)


@pytest.mark.parametrize(
    "names",
    [
        ("p12_back_2024-03-01", "P12 arm", "patient012-leg"),
        ("back_20240301", "back_2025-01-02", "2023-05-06_back", "back_visit3", "back copy"),
        ("General60_Lesion8_visit1", "General60_Lesion9_visit2"),
        ("lesion7_a", "lesion7-1"),
        ("sub-07_ses-1", "participant7_2"),
        ("back7_01_03_2024", "back7_02_04_2025"),
        ("mole_jpg.rf.0af3", "mole_jpg.rf.77c1"),
        ("patient3/a", "patient3/b"),
    ],
)
def test_names_that_say_one_patient_or_lesion(names):
    assert len({group_by_name(Path(f"images/{name}.jpg")) for name in names}) == 1


def test_names_that_say_nothing_of_the_kind():
    names = ["IMG_20240301_101112", "IMG_20240301_101113", "mole (1)", "mole (2)", "1", "2", "p1", "p12", "v1", "v2"]
    names += ["melanoma_2024-03-01_101112", "melanoma_2024-03-01_101113", "lesion_2024-03-01", "lesion_2024-04-01"]
    names += ["2024-03-01", "2024-03-02", "lesion1", "lesion12", "ISIC_0030001", "ISIC_0030002"]
    assert len({group_by_name(Path(f"images/{name}.jpg")) for name in names}) == len(names)


def test_ham10000_as_distributed_keeps_each_lesion_together(tmp_path):
    ids = [f"ISIC_00{24306 + number}" for number in range(90)]
    for part, some in ((1, ids[::2]), (2, ids[1::2])):
        make(tmp_path, some, f"HAM10000_images_part_{part}", "HAM10000_segmentations_lesion_tschandl", "_segmentation")
    (tmp_path / "ISIC2018_Task3_Test_Images").mkdir()
    (tmp_path / "ISIC2018_Task3_Test_Images" / "ISIC_0034524.jpg").touch()
    rows = [f"HAM_{number // 3},{image_id},nv" for number, image_id in enumerate(ids)]
    (tmp_path / "HAM10000_metadata").write_text("\n".join(["lesion_id,image_id,dx", *rows]))
    dataset = open_dataset(tmp_path)
    places = [(sample.split, sample.fold) for sample in dataset.samples]
    assert (dataset.name, dataset.problems) == ("ham10000", ())
    assert places[::3] == places[1::3] == places[2::3] and len(set(places)) > 3


def test_a_table_of_patients_as_a_spreadsheet_saves_it(tmp_path):
    make(tmp_path, [f"{number}" for number in range(60)])
    rows = [f"{number}.JPG;é{number // 6};x{number}" for number in range(60)]
    (tmp_path / "list.csv").write_text("\r\n".join(["File name;Patient ID;Lesion", *rows]), encoding="cp1252")
    found = splits(tmp_path)
    assert all(found[str(number)] == found[str(number // 6 * 6)] for number in range(60))


def test_a_patient_in_two_named_splits_is_pointed_out(tmp_path):
    make(tmp_path / "train", ["p1_a"])
    make(tmp_path / "test", ["p1_b"])
    assert "patient 1" in open_dataset(tmp_path).notes[-1]


@pytest.mark.parametrize("headings", ["ImageID,PatientID,x", "path,patient,name", "image,lesion,split"])
def test_the_images_column_is_found_by_what_it_holds(tmp_path, headings):
    make(tmp_path, [f"x{number}" for number in range(40)])
    rows = [f"images/x{number}.jpg,{number // 4}," for number in range(40)]
    (tmp_path / "list.csv").write_text("\n".join([headings, *rows]))
    found = splits(tmp_path)
    assert all(found[f"x{number}"] == found[f"x{number // 4 * 4}"] for number in range(40))
    assert open_dataset(tmp_path).notes == ("Took patients, lesions or splits from list.csv",)


def test_a_diagnosis_is_no_lesions_id(tmp_path):
    make(tmp_path, [f"x{number}" for number in range(40)])
    before = splits(tmp_path)
    (tmp_path / "list.csv").write_text("\n".join(["image,lesion", *(f"{name},melanoma" for name in before)]))
    assert splits(tmp_path) == before


def test_tables_and_lists_give_splits(tmp_path):
    make(tmp_path, "abcd")
    (tmp_path / "list.csv").write_text("image,Split\na,Test\nb,val\n")
    (tmp_path / "test.txt").write_text("c.jpg\r\nd\n")
    assert splits(tmp_path) == {"a": "test", "b": "validation", "c": "test", "d": "test"}


def test_a_wrapping_folders_name_does_not_undo_the_official_splits(tmp_path):
    make(tmp_path / "isic_training_copy", OFFICIAL)
    assert splits(tmp_path) == OFFICIAL


def test_each_split_may_number_its_images_from_one(tmp_path):
    for split in ("train", "test"):
        make(tmp_path / split, ["1"])
    assert splits(tmp_path) == {"train-1": "train", "test-1": "test"}
    assert all(sample.split in sample.mask.parts for sample in open_dataset(tmp_path).samples)
