import pandas as pd
import pytest

from skinrepro.change import growth
from skinrepro.imaging.encoding import write_image


def test_the_command_writes_a_row_for_each_pair_and_a_timeline(cli, drawn, tmp_path):
    for name, factor in (("a", 1), ("b", 1.1), ("c", 1.21)):
        write_image(tmp_path / f"{name}.jpg", growth.follow_up(drawn.image, drawn.mask, factor, seed=ord(name)).image)
    write_image(tmp_path / "blank.jpg", drawn.image * 0)
    rows = "a.jpg,b.jpg,=<b>x\nb.jpg,c.jpg,=<b>x\na.jpg,gone.jpg,y\na.jpg,blank.jpg,z\n"
    (tmp_path / "pairs.csv").write_text(f"before,after,lesion_id\n{rows}")
    status, said = cli("compare", "--pairs", tmp_path / "pairs.csv", "--out", tmp_path / "out")
    table = pd.read_csv(tmp_path / "out" / "changes.csv", dtype=str, keep_default_na=False)
    assert status == 1 and "gone.jpg: no such file" in said
    assert list(table["registered"]) == ["true", "true", "false", "false"] and table["lesion_id"][0] == "'=<b>x"
    assert list(table["diameter_change_percent"][2:]) == ["", ""]
    assert list(table["diameter_change_percent"][:2].astype(float)) == pytest.approx([10, 10], abs=1.5)
    page = (tmp_path / "out" / "changes.html").read_text(encoding="utf-8")
    assert (
        "Timeline: =&lt;b&gt;x" in page and "<b>" not in page and 'type="range"' in page and "http" not in page[:3000]
    )
    assert cli("compare", tmp_path / "a.jpg", tmp_path / "blank.jpg", "--out", tmp_path / "out")[0] == 0
    assert cli("compare", tmp_path / "a.jpg", "--out", tmp_path / "out")[0] == 2
