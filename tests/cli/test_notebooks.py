def test_copied_notebooks_are_never_replaced(cli, tmp_path):
    (tmp_path / "01_data.ipynb").write_text("mine")
    assert cli("notebooks", tmp_path)[0] == 0
    assert (tmp_path / "01_data.ipynb").read_text() == "mine" and len(list(tmp_path.glob("*.ipynb"))) == 15
