"""What `skinrepro compare` does with a folder that already holds something."""

import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from PIL import Image

import skinrepro
from skinrepro.batch.comparing import compare_pairs, jobs
from skinrepro.data.pairs import Pair, Shot
from skinrepro.imaging.encoding import write_image

pytestmark = pytest.mark.usefixtures("here", "compared")
FIRST_RELEASE = Path(__file__).parent / "first_release"


def write_pairs(*lines):
    Path("pairs.csv").write_text("\n".join(["before,after,lesion_id", *lines]))


def many_pairs(count):
    names = [f"later{number}.jpg" for number in range(count)]
    for name in names:
        shutil.copy("b.jpg", name)
    write_pairs(*(f"a.jpg,{name},{name}" for name in names))
    return names


def everything():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


def test_a_mistyped_name_changes_nothing(cli):
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    before = everything()
    status, said = cli("compare", "a.jpg", "bb.jpg", "--out", "out")
    assert status == 1 and "bb.jpg: no such file" in said and everything() == before


@pytest.mark.parametrize("mishap", ["deleted", "damaged", "mistyped mask"])
def test_an_error_never_replaces_a_result(cli, rows, page, monkeypatch, mishap):
    write_pairs("a.jpg,b.jpg,back", "a.jpg,c.jpg,arm")
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    before = rows(), page()
    monkeypatch.setattr(jobs, "compare", skinrepro.compare)
    if mishap == "deleted":
        Path("b.jpg").unlink()
    elif mishap == "damaged":
        Path("b.jpg").write_text("no picture")
    else:
        Path("pairs.csv").write_text("before,after,lesion_id,after_mask\na.jpg,b.jpg,back,gone.png\na.jpg,c.jpg,arm,")
    assert cli("compare", "--pairs", "pairs.csv", "--out", "out")[0] == 1
    assert (rows(), page()) == before


def test_a_mended_name_replaces_its_error_and_no_other(cli, rows, page):
    write_pairs("a.jpg,bb.jpg,back", "a.jpg,gone.jpg,arm")
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    write_pairs("a.jpg,b.jpg,back")
    assert cli("compare", "--pairs", "pairs.csv", "--out", "out")[0] == 0
    assert [row["after"] for row in rows()] == ["gone.jpg", "b.jpg"] and "bb.jpg" not in page()


def test_a_failed_pair_that_is_there_under_another_spelling_is_not_doubled(cli, rows):
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    for mask in ("gone.png", ""):
        Path("pairs.csv").write_text(f"before,after,after_mask\n./a.jpg,b.jpg,{mask}")
        cli("compare", "--pairs", "pairs.csv", "--out", "out")
    assert [row["finding"] for row in rows()] == ["changed"]


@pytest.mark.parametrize("name", ["changes.csv", "changes.html"])
def test_a_foreign_file_is_refused_before_any_work(cli, compared, name):
    Path("out").mkdir()
    Path("out", name).write_text("before,after\nmine,mine too\n")
    before = everything()
    status, said = cli("compare", "a.jpg", "b.jpg", "--out", "out")
    assert status == 2 and name in said and everything() == before and not compared


def test_an_edited_page_is_kept(cli, page):
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    Path("out/changes.html").write_text(page() + "<p>My remark", encoding="utf-8")
    assert cli("compare", "b.jpg", "c.jpg", "--out", "out")[0] == 0
    assert Path("out/changes.kept-1.html").read_bytes().endswith(b"My remark")


def test_a_spreadsheets_edits_stay(cli, rows, page):
    write_pairs("a.jpg,b.jpg,007", "b.jpg,c.jpg,008")
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    first, second = ({"patient": "00123"} | row for row in rows())
    second["lesion_id"] = "left arm"
    lines = [first, first.values(), second.values()]
    saved = "\r\n".join(";".join(f'"{cell}"' for cell in line) for line in lines)
    Path("out/changes.csv").write_text(saved.replace('"true"', "TRUE"), encoding="utf-8-sig")

    cli("compare", "a.jpg", "b.jpg", "--lesion-id", "007", "--before-date", "2024-03-01", "--out", "out")
    kept = [(row["patient"], row["lesion_id"], row["before_date"]) for row in rows(separator=";")]
    assert kept == [("00123", "007", "2024-03-01"), ("00123", "left arm", "")]
    assert ">left arm</a>" in page() and page().count('class="wipe"') == 2


def test_other_photographs_under_the_same_names_get_their_own_row(cli, rows):
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    cli("compare", Path("a.jpg").absolute(), "b.jpg", "--out", "out")
    assert len(rows()) == 1
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    shutil.copy("c.jpg", "b.jpg")
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    assert len(rows()) == 2


def test_a_pair_is_compared_again_only_if_its_inputs_changed(cli, compared):
    for flags, total in (([], 1), (["--lesion-id", "back"], 1), (["--mm-per-pixel", 0.02], 2), ([], 3)):
        cli("compare", "a.jpg", "b.jpg", *flags, "--out", "out")
        assert len(compared) == total
    shutil.rmtree("out/pairs")
    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    assert len(compared) == 4


def test_a_copy_without_hidden_files_still_knows_which_masks_are_the_users(cli, rows):
    cli("compare", "a.jpg", "b.jpg", "--out", "first")
    shutil.copytree("first", "out", ignore=shutil.ignore_patterns(".*"))
    (path,) = Path("out").glob("pairs/*/after_mask.png")
    with Image.open(path) as saved:
        corrected = np.array(saved) > 0
        tag = saved.info["skinrepro"]
    corrected[:9, :9] = True
    write_image(path, corrected, tag)  # some editors keep the tag
    content = path.read_bytes()

    cli("compare", "a.jpg", "b.jpg", "--out", "out")
    assert rows()[0]["own_masks"] == "after" and path.read_bytes() == content
    assert not list(Path("out").glob("pairs/*/*.kept-*"))


def test_two_runs_into_one_folder(rows, page):
    names = many_pairs(6)
    pairs = [Pair(Shot("a.jpg", Path("a.jpg")), Shot(name, Path(name)), name) for name in names]
    with ThreadPoolExecutor(6) as runs:
        list(runs.map(lambda pair: compare_pairs([pair], "out"), pairs))
    assert sorted(row["after"] for row in rows()) == names
    assert all(f">{name}</a>" in page() for name in names)


def test_ctrl_c_keeps_finished_pairs_and_resumes(cli, compared, rows, page, monkeypatch, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    names = many_pairs(8)
    answer = jobs.compare

    def interrupting(before, after, *others, **options):
        if after.name == names[2]:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return answer(before, after)

    monkeypatch.setattr(jobs, "compare", interrupting)
    assert cli("compare", "--pairs", "pairs.csv", "--out", "out")[0] == 130
    finished = [row["after"] for row in rows()]
    assert 2 <= len(finished) < 8 and page().count("<article>") == len(finished)

    monkeypatch.setattr(jobs, "compare", answer)
    assert cli("compare", "--pairs", "pairs.csv", "--out", "out")[0] == 0
    assert [row["after"] for row in rows()] == names and sorted(compared) == names


def test_a_lack_of_memory_costs_one_pair(cli, rows, monkeypatch):
    names = many_pairs(3)
    answer = jobs.compare

    def greedy(before, after, *others, **options):
        if after.name == names[1]:
            raise MemoryError
        return answer(before, after)

    monkeypatch.setattr(jobs, "compare", greedy)
    status, said = cli("compare", "--pairs", "pairs.csv", "--out", "out")
    assert status == 1 and "not enough memory" in said
    assert [row["finding"] for row in rows()] == ["changed", "not assessed", "changed"]

    monkeypatch.setattr(jobs, "compare", answer)
    cli("compare", "--pairs", "pairs.csv", "--out", "out")
    assert [row["finding"] for row in rows()] == ["changed"] * 3


def test_the_files_of_the_first_release_are_taken_over(cli, rows, page):
    shutil.copytree(FIRST_RELEASE, "out")
    old = rows()
    assert cli("compare", "a.jpg", "b.jpg", "--lesion-id", "00123", "--out", "out")[0] == 0

    assert [row["finding"] for row in rows()] == ["changed", ""]
    assert old[1].items() <= rows()[1].items() and rows("changes.kept-1.csv") == old
    assert Path("out/changes.kept-1.html").read_bytes() == (FIRST_RELEASE / "changes.html").read_bytes()
    assert 'href="changes.kept-1.html"' in page() and "1 not assessed" in page()
