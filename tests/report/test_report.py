import shutil

import numpy as np
import pandas as pd
import pytest

from skinrepro.report import build, claims
from skinrepro.report.style import markdown


def test_the_recorded_page_follows_from_its_csv_files(root, tmp_path, cli):
    copy = shutil.copytree(
        root / "figures", tmp_path / "figures", ignore=shutil.ignore_patterns("README.md", "tables", "charts")
    )
    assert cli("figures", "--out", copy)[0] == 0
    for page in [root / "figures" / "README.md", *(root / "figures" / "tables").glob("*.csv")]:
        assert (copy / page.relative_to(root / "figures")).read_text(encoding="utf-8") == page.read_text(
            encoding="utf-8"
        )


@pytest.mark.parametrize(
    ("claimed", "expected"), [(0.6, claims.YES), (0.705, claims.YES), (0.74, claims.UNTESTED), (0.8, claims.NO)]
)
def test_verdicts(claimed, expected):
    assert claims.verdict(pd.Series(np.linspace(0.5, 0.9, 400)), claimed, allowance=0.05) == expected


def test_an_advantage_needs_its_whole_interval():
    spread = pd.Series(np.linspace(-0.1, 0.1, 100))
    assert [claims.beats(spread + shift) for shift in (0.005, 0.05)] == [claims.NO, claims.YES]


def test_a_demo_cannot_be_recorded(demo_run, tmp_path, cli):
    status, said = cli("figures", "--record", demo_run, "--out", tmp_path / "figures")
    assert status == 1 and "no reproduction" in said and not (tmp_path / "figures").exists()


def test_names_stay_text_in_every_format(tmp_path):
    table = pd.DataFrame({"name": [r"=a_b|<i>\input{x}%"]})
    build._write_table(tmp_path / "t", table, "caption")
    assert r"\input{" not in (tmp_path / "t.tex").read_text() and r"a\_b" in (tmp_path / "t.tex").read_text()
    assert "\n'=a" in (tmp_path / "t.csv").read_text() and r"\|\<i>" in markdown(table)
