import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read their memory from /proc")
def test_the_benchmarks_run_on_a_tiny_input(root, small_dataset, monkeypatch, capsys):
    monkeypatch.syspath_prepend(root)
    from benchmarks import __main__ as program
    from benchmarks import races, timing

    monkeypatch.setattr(program, "_IMAGES", 1)
    monkeypatch.setattr(program, "phantom_pairs", lambda folder: [])
    monkeypatch.setattr(races, "MEDIUM", (256, 192))
    monkeypatch.setattr(timing, "_SETTLE_SECONDS", 0)
    monkeypatch.setattr(sys, "argv", ["benchmarks", "--data", str(small_dataset), "--only", "description"])
    program.main()
    header, _, row = (line.split("|") for line in capsys.readouterr().out.splitlines() if line.startswith("|"))
    cells = {name.strip(): cell.strip() for name, cell in zip(header, row, strict=True)}
    assert cells["peer"] == "OpenCV's SIFT"
    assert float(cells["kit ms"]) > 0 and float(cells["peer ms"]) > 0


def test_the_border_scores_are_medpys(root, small_dataset, monkeypatch):
    pytest.importorskip("medpy")
    monkeypatch.syspath_prepend(root)
    from benchmarks.borders import race

    rows = race(small_dataset, 12)
    assert len(rows) == 12 and rows["difference"].max() < 1e-9
