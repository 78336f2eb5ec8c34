from datetime import date

import pytest

from skinrepro.data.pairs import read_pairs
from skinrepro.support.errors import InputError

CLEAN = "before,after,before_mm_per_pixel,after_date\nin/é 1.jpg,b.jpg,0.025,2024-02-13\n"
GERMAN_ROWS = "in/é 1.jpg;b.jpg;0,025;13.02.2024\n;;;\n"
TYPED_ROW = 'b.jpg , "in/é 1.jpg", 2/13/2024, .025, hi'
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows text": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "German Excel": ("sep=;\nBefore;AFTER;Before mm per pixel;After date\n" + GERMAN_ROWS).encode(),
    "title and blanks": f"Visits, 2024\n\n{CLEAN}\n,,,\n".encode(),
    "a camera's date": CLEAN.replace("2024-02-13", "2024:02:13 10:11:12").encode(),
    "typed by hand": f"after, before, date after, before_mm_per_pixel, notes\n{TYPED_ROW}".encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_same_pairs_however_they_were_saved(tmp_path, form):
    (tmp_path / "pairs.csv").write_bytes(SAVED[form])
    (pair,) = read_pairs(tmp_path / "pairs.csv")
    assert (pair.before.path, pair.after.path) == (tmp_path / "in" / "é 1.jpg", tmp_path / "b.jpg")
    assert (pair.before.mm_per_pixel, pair.after.mm_per_pixel, pair.after.taken) == (0.025, None, date(2024, 2, 13))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("first,second\na,b", "headings"),
        ("before,after\n", "no pairs"),
        ("before,after\na,", "line 2.*empty"),
        ("before,after,before_mm_per_pixel\na,b,0,02", "more cells"),
        ("before,after,before_mm_per_pixel\na,b,20 µm", "not a number"),
        ("before,after,before_mm_per_pixel\na,b,-1", "above zero"),
        ("before,after,befor_mm_per_pixel\na,b,1", "would be ignored"),
        ("before,after,scale before\na,b,1", "would be ignored"),
        ("before,after,after_date\na,b,01/02/2024", "ambiguous"),
        ("before,after,before_date,after_date\na,b,2024-05-01,2024-01-01", "Swap"),
        ("before,after,after\na,b,c", "two columns"),
        ("before,after,after_date\na,b,2024-01-01\nc,d,March 2024 10:11", "line 3.*incomplete"),
        ('before,after,lesion_id\na,b,"back\nc,d,arm\n', "line 2.*quote"),
        ('before,after,lesion_id\na,b,back\n\nc,d,"arm', "line 4.*quote"),
        ('before,after,lesion_id\na,b,"back\nc,d,"arm\n', "line 2.*quote"),
        ('before;after;notes\na.jpg;b.jpg;"itchy\nc.jpg;d.jpg;about 1"\n', "line 2.*quote"),
        ('before,after,"notes\na,b,c\n', "line 1.*quote"),
        ('"Visits\nbefore,after\na,b\n', "line 1.*quote"),
        pytest.param('before,after\na,b\n"c,d\n' + "e.jpg,f.jpg\n" * 20_000, "line 3.*quote", id="long table"),
    ],
)
def test_what_is_ambiguous_is_named(tmp_path, text, words):
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        read_pairs(tmp_path / "pairs.csv")


def test_a_note_may_have_line_breaks_and_quotes(tmp_path):
    text = 'before,after,notes\na.jpg,b.jpg,"itchy,\nsee ""old.jpg"""\nc.jpg,d.jpg,about 1" wide\n'
    (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
    assert [pair.before.name for pair in read_pairs(tmp_path / "pairs.csv")] == ["a.jpg", "c.jpg"]


def test_a_name_does_not_give_away_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "pairs.csv").write_text(f"before,after\n{tmp_path / 'a.jpg'},b.jpg\n", encoding="utf-8")
    (pair,) = read_pairs(tmp_path / "pairs.csv")
    assert (pair.before.name, pair.after.name) == ("~/a.jpg", "b.jpg")
