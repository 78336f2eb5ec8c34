import pytest

from skinrepro.support.files import atomic, write_text
from skinrepro.support.ownership import Ledger


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.csv").write_text("whole")
    with pytest.raises(OSError, match="full"), atomic(path) as temporary:
        temporary.write_text("ha")
        raise OSError("disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


def write(folder, text):
    with Ledger(folder).replacing(folder / "a.txt") as path:
        write_text(path, text)
    return {file.name: file.read_text() for file in folder.glob("*.txt")}


def test_only_the_kits_own_unedited_file_is_replaced(tmp_path):
    write(tmp_path, "first")
    assert write(tmp_path, "second") == {"a.txt": "second"}
    (tmp_path / "a.txt").write_text("edited")
    assert write(tmp_path, "third") == {"a.txt": "third", "a.kept-1.txt": "edited"}


def test_an_unknown_file_that_equals_the_new_one_leaves_no_copy(tmp_path):
    (tmp_path / "a.txt").write_text("same")
    assert write(tmp_path, "same") == {"a.txt": "same"}
