from datetime import date
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from skinrepro.data.visits import group_visits, listed_visits

MARCH, JUNE = "2024:03:01 10:11:12", "2024:06:14 09:00:00"


@pytest.fixture
def grouped(tmp_path):
    """Group files given as "NAME", or as "NAME@EXIF DATE"."""

    def group(*files, lesion_id=""):
        for file in files:
            name, _, moment = file.partition("@")
            tags = Image.Exif()
            if moment:
                tags[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: moment}
            (tmp_path / "clinic" / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("RGB", (16, 16)).save(tmp_path / "clinic" / name, exif=tags)
        return group_visits(tmp_path / "clinic", lesion_id)

    return group


def names_by_lesion(grouping):
    return {series.lesion_id: [shot.name for shot in series.shots] for series in grouping.series}


@pytest.mark.parametrize(
    ("lesion", "first", "second"),
    [
        ("p12_back", "p12_back_2024-03-01.jpg", "p12_back_2024-06-14.png"),
        ("p12_back", "p12_back_20240301.jpg", "p12_back_20240614_090000.jpg"),
        ("P12 Back", "P12 Back 01.03.2024.JPG", "p12-back-14-06-2024.jpg"),
        ("p12_back", "2024-03-01_p12_back.jpg", "2024_06_14 p12_back.jpg"),
        ("p12_back", "p12_2024-03-01_back.jpg", "p12_2024-06-14_back.jpg"),
        ("lesion_3", "lesion_3_2024_03_01.jpg", "lesion_3_2024_06_14.jpg"),
        ("p12", "p12_1Mar2024.jpg", "p12_June 14, 2024.jpg"),
        ("p12", "p12_2024-03-01_IMG_0044.jpg", "p12_2024-06-14_DSC01234.jpg"),
        ("1985-05-02_back", "1985-05-02_back_2024-03-01.jpg", "1985-05-02_back_2024-06-14.jpg"),
        ("p12/back", "p12/back/2024-03-01.jpg", "p12/back/2024-06-14.jpg"),
        ("p12_back", "p12/p12_back_2024-03-01.jpg", "p12_back_2024-06-14.jpg"),
        ("p12_back", "2024-03-01/p12_back.jpg", "2024-06-14/p12_back.jpg"),
        ("Rücken", "Rücken/IMG_20240301_101112.jpg", "Rücken/PXL_20240614_090000123.jpg"),
        ("clinic", "2024-03-01.jpg", "2024-06-14.jpg"),
        ("back", f"back_2024-03-01.jpg@{JUNE}", f"back_2024-06-14.jpg@{MARCH}"),
        ("back", f"back_01-03-2024.jpg@{MARCH}", f"back.jpg@{JUNE}"),
        ("back", f"back/IMG_0900.jpg@{MARCH}", f"back/IMG_0001.jpg@{JUNE}"),
        ("back", f"back/spring.jpg@{MARCH}", f"back/holiday.jpg@{JUNE}"),
        ("p12_back", f"p12_back_b.jpg@{MARCH}", f"p12_back_a.jpg@{JUNE}"),
        ("back_1", f"back_1.jpg@{MARCH}", f"back_1 (2).jpg@{JUNE}"),
    ],
)
def test_two_dated_visits(grouped, lesion, first, second):
    grouping = grouped(first, second)
    assert names_by_lesion(grouping) == {lesion: [first.partition("@")[0], second.partition("@")[0]]}
    (pair,) = grouping.pairs()
    assert (pair.before.taken, pair.after.taken) == (date(2024, 3, 1), date(2024, 6, 14))
    assert not grouping.unplaced


def test_visits_in_names_are_ordered_as_numbers(grouped):
    lesions = {
        "Lesion8": ["Lesion8_visit1.jpg", "Lesion8_visit2.jpg", "Lesion8_visit10.jpg"],
        "Lesion18": ["Lesion18_v1.jpg", "Lesion18_v2.jpg"],
        "arm": ["arm_before.jpg", "arm_after.jpg"],
        "leg": ["Visit 1/leg.jpg", "Visit 2/leg.jpg"],
    }
    assert names_by_lesion(grouped(*(name for names in lesions.values() for name in names))) == lesions


@pytest.mark.parametrize(
    ("why", "files"),
    [
        ("camera", [f"IMG_0001.jpg@{MARCH}", f"IMG_0002.jpg@{JUNE}"]),
        ("camera", ["20240301_101112.jpg", "IMG-20240614-WA0001.jpg", "P1010001.jpg"]),
        ("camera", ["2024-03-01/IMG_0001.jpg", "2024-06-14/IMG_0001.jpg", f"DCIM/100APPLE/IMG_0002.jpg@{JUNE}"]),
        ("no other visit", ["p1_2_2024-03-01.jpg", "p12_2024-06-14.jpg"]),
        ("no other visit", ["p1/back_2024-03-01.jpg", "p2/back_2024-06-14.jpg", "p1/arm_2024-06-14.jpg"]),
        ("no other visit", ["mole_1_2024-03-01.jpg", "mole_2_2024-06-14.jpg"]),
        ("no other visit", [f"back_1.jpg@{MARCH}", f"back_2.jpg@{MARCH}", "arm_1.jpg", "arm_2.jpg"]),
        ("no other visit", [f"patient_1.jpg@{MARCH}", f"lesion_1.jpg@{MARCH}", f"lesion_2.jpg@{JUNE}"]),
        ("ambiguous", ["back_01-02-2024.jpg", "back_03-04-2024.jpg", "back_2024-02-31.jpg"]),
        ("has a date", ["back/IMG_0001.jpg", "back/IMG_0002.jpg@0000:00:00 00:00:00"]),
        ("camera", [f"Photos/IMG_0001.jpg@{MARCH}", f"Photos/IMG_0002.jpg@{JUNE}"]),
        ("a visit of its own", ["back_visit1.jpg", "back_visit1.png", "back_visit2.jpg"]),
        ("contradict", ["back_visit1_2024-06-14.jpg", "back_visit2_2024-03-01.jpg"]),
    ],
)
def test_what_cannot_be_placed_is_named(grouped, why, files):
    grouping = grouped(*files)
    assert not grouping.series and len(grouping.unplaced) == len(files)
    assert all(why in reason for reason in grouping.unplaced.values())


def test_photographs_of_one_day_need_a_time(grouped):
    timed = ["arm/IMG_2.jpg@2024:03:01 09:00:00", f"arm/IMG_1.jpg@{MARCH}"]
    grouping = grouped("back_2024-03-01.jpg", "back_2024-03-01.png", "back_2024-06-14.jpg", *timed)
    assert names_by_lesion(grouping) == {
        "arm": ["arm/IMG_2.jpg", "arm/IMG_1.jpg"],
        "back": ["back_2024-03-01.jpg", "back_2024-06-14.jpg"],
    }
    assert "same day" in grouping.unplaced["back_2024-03-01.png"]


def test_one_lesion_by_its_id_and_a_mask_beside_its_photograph(grouped):
    grouping = grouped(f"IMG_0002.jpg@{MARCH}", f"IMG_0001.jpg@{JUNE}", "IMG_0001_mask.png", lesion_id="back")
    (pair,) = grouping.pairs()
    assert (pair.lesion_id, pair.before.mask, pair.after.mask.name) == ("back", None, "IMG_0001_mask.png")
    assert "EXIF" in grouping.series[0].how and not grouping.unplaced


def test_what_is_no_photograph_is_named(grouped, tmp_path, caplog):
    (tmp_path / "clinic").mkdir()
    (tmp_path / "clinic" / "back_2025-01-01.jpg").symlink_to("gone.jpg")
    (tmp_path / "clinic" / "back_2025-06-01.cr2").touch()
    grouping = grouped("back_2024-03-01.jpg", "back_2024-06-14.jpg")
    assert list(grouping.unplaced) == ["back_2025-01-01.jpg"] and "back_2025-06-01.cr2" in caplog.text


def test_listed_photographs_keep_their_order(caplog):
    paths = [Path("back_2024-03-01.jpg"), Path("back_2024-06-14.jpg")]
    assert [shot.taken.month for shot in listed_visits(paths)] == [3, 6]
    assert [(shot.path, shot.taken) for shot in listed_visits(paths[::-1])] == [(paths[1], None), (paths[0], None)]
    assert "not in order" in caplog.text
