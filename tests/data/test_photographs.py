import os

import pytest

from skinrepro.data.photographs import photographs


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_masks_and_maps_are_passed_over_by_name_and_said_to_be(tmp_path, caplog):
    wanted = ["a.jfif", "arm-lesion.jpg", "arm.jpg", "b.AVIF", "c.png", "leg_lesion.png", "IMD057/x/IMD057.bmp"]
    others = ["c_mask.png", "masks/test/d.png", "overlays/a_overlay.jpg", "raw.cr2", "IMD057_lesion.bmp"]
    touch(tmp_path, *wanted, *others, "IMD057/IMD057_roi/IMD057_R2_Label.bmp")
    assert set(photographs([tmp_path])) == {tmp_path / name for name in wanted}
    assert all(words in caplog.text for words in ("3 as masks", "2 as overlays or maps", "raw.cr2"))


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_once_and_a_broken_one_is_kept_for_its_error(tmp_path):
    touch(tmp_path, "elsewhere/a.jpg", "in/b.jpg")
    for name, target in (("linked", "elsewhere"), ("loop", "in"), ("gone.jpg", "nowhere")):
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    assert [path.name for path in photographs([tmp_path / "in"])] == ["b.jpg", "a.jpg", "gone.jpg"]


def test_a_folder_that_cannot_be_opened_is_reported(photo, tmp_path, cli, monkeypatch):
    (locked := photo.with_name("locked")).mkdir()
    scandir = os.scandir

    def refusing(path):
        if os.fspath(path) == str(locked):
            raise PermissionError(13, "Permission denied", str(locked))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    status, said = cli("segment", photo.parent, "--out", tmp_path / "out", "--method", "otsu")
    assert status == 1 and "locked: this folder cannot be opened" in said and "Segmented 1 of 2" in said
