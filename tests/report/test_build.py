import base64
import re

import pytest

from skinrepro.report.build import show, write_report
from skinrepro.report.catalogue import ITEMS
from skinrepro.runs.results import Results
from skinrepro.support.errors import InputError
from skinrepro.support.files import write_json


def text_under(page, key):
    return page.split(f'id="part1-{key}"')[1].split("<h4")[0]


def test_a_run_without_the_networks_gives_a_partial_report(folder_with):
    folder = folder_with("segmentation")
    folder["segmentation"] = folder["segmentation"].query("method == 'lf-slic'").assign(JI=0.4321)
    page = write_report(folder.run).read_text(encoding="utf-8")

    assert "Run 04_two_stage.ipynb." in text_under(page, "vesal-table-2")
    assert "Run 02_detector.ipynb." in text_under(page, "vesal-fig-2")
    assert "07_lesion_change.ipynb" in text_under(page, "navarro-table-2")
    assert "Run 04_two_stage.ipynb and" in text_under(page, "all-methods")
    assert "Run 04_two_stage.ipynb." in text_under(page, "claims")
    assert re.findall(r"0\d(?=_)", page.split('id="left-to-run"')[1].split("</p>")[0]) == [
        f"0{n}" for n in range(2, 10)
    ]
    assert "0.432" in text_under(page, "navarro-table-1")
    assert "the method scores 0.432 here" in page.split("Contents")[0]
    assert str(folder.path) not in page
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


def test_every_item_says_what_to_run_in_a_run_that_has_only_begun(folder_with, root):
    results = Results(folder_with().path)
    for key in ITEMS.keys() - {"vesal-table-1"}:
        notebooks = re.findall(r"\w+\.ipynb", show(results, key).text)
        assert notebooks and all((root / "notebooks" / name).exists() for name in notebooks), key


def test_a_stale_table_stops_the_report(folder_with):
    folder = folder_with("alpha")
    folder.run.write("alpha", folder["alpha"])
    write_json(folder.path / "run.json", folder.run.record | {"seed": 1})
    with pytest.raises(InputError, match=r"another seed.*Run 05_lf_slic\.ipynb again"):
        show(folder.run, "navarro-alpha")
    with pytest.raises(InputError, match=r"another seed.*Run 05_lf_slic\.ipynb again"):
        write_report(folder.run)
    assert not (folder.path / "figures").exists() and not (folder.path / "report.html").exists()


def test_edited_rows_are_noted_under_a_chart_and_in_the_report(folder_with):
    folder = folder_with("alpha")
    folder.run.write("alpha", folder["alpha"])
    assert "edited" not in show(folder.run, "navarro-alpha").text
    folder["alpha"] = folder["alpha"].assign(AC=0.999)
    assert "results/alpha.csv was edited" in show(folder.run, "navarro-alpha").text
    assert "results/alpha.csv was edited" in write_report(folder.run).read_text(encoding="utf-8")


def test_a_report_replaces_only_its_own_unedited_files(folder_with):
    folder = folder_with("held_out", "plain_skin")
    tables = folder.path / "figures" / "tables"
    page = write_report(folder.run)
    for path in (page, tables / "confidence.tex", tables / "mine.md"):
        path.write_text("my work")
    folder["held_out"] = folder["held_out"].assign(JI=0.123)
    (folder.path / "results" / "plain_skin.csv").unlink()
    write_report(folder.run)

    kept = sorted(folder.path.rglob("*.kept-*"))
    assert [path.name for path in kept] == ["confidence.kept-1.tex", "report.kept-1.html"]
    assert {path.read_text() for path in (*kept, tables / "mine.md")} == {"my work"}
    assert all("0.123" in path.read_text(encoding="utf-8") for path in (page, tables / "confidence.tex"))
    assert not list(tables.glob("plain-skin.*"))


def test_each_claim_links_to_its_table_and_to_that_tables_csv(folder_with):
    page = write_report(folder_with("segmentation", "alpha").run).read_text(encoding="utf-8")
    claims = text_under(page, "claims")
    (claim,) = [row for row in claims.split("<tr>") if "JI of Proposed-1" in row]

    assert 'href="#part1-navarro-table-1"' in claim
    (content,) = re.findall(r'download="navarro-table-1.csv" href="data:text/csv;base64,([^"]+)"', claim)
    assert "lf-slic, as Proposed-1" in base64.b64decode(content).decode()
    assert 'download="navarro-alpha.csv"' in claims, "a chart offers the rows behind it"
    assert 'download="matching.csv"' not in claims, "this run has no such results"
