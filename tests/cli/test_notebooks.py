import re

from skinrepro.runs.parameters import declared_parameters


def test_copied_notebooks_are_never_replaced(cli, root, tmp_path):
    (tmp_path / "01_data.ipynb").write_text("mine")
    assert cli("notebooks", tmp_path)[0] == 0
    assert (tmp_path / "01_data.ipynb").read_text() == "mine"
    assert len(list(tmp_path.glob("*.ipynb"))) == len(list(root.glob("notebooks/*.ipynb")))


def test_every_link_in_a_copy_leads_to_a_file_within_it(cli, tmp_path):
    assert cli("notebooks", tmp_path)[0] == 0
    targets = set()
    for page in [*tmp_path.glob("*.ipynb"), *tmp_path.rglob("*.md")]:
        for link in re.findall(r"\]\(((?!http)[\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            targets.add((page.parent / link).resolve())
    assert tmp_path / "docs" / "vesal.md" in targets
    assert [path for path in targets if not path.is_relative_to(tmp_path)] == []
    assert [path for path in targets if not path.exists() and not path.is_relative_to(tmp_path / "runs")] == []
    assert declared_parameters(tmp_path / "01_data.ipynb")["out"] == "./runs/demo-phantoms"
