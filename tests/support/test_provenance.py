import pytest

from skinrepro.support import provenance


@pytest.mark.parametrize(
    ("name", "text", "differs"),
    [
        ("loss", '"""Said in other words."""\n\n# and a comment\nWEIGHT = (1)\n', False),
        ("loss", "WEIGHT = 22\n", True),
        ("unrelated", "WEIGHT = 22\n", False),
    ],
)
def test_the_digest_follows_imports_and_ignores_prose(tmp_path, monkeypatch, name, text, differs):
    (package := tmp_path / "skinrepro").mkdir()
    (package / "network.py").write_text("def build():\n    from skinrepro import loss\n")
    (package / "loss.py").write_text("WEIGHT = 1\n")
    monkeypatch.setattr(provenance, "PACKAGE", package)
    before = provenance.code_digest("skinrepro.network")
    (package / f"{name}.py").write_text(text)
    assert (provenance.code_digest("skinrepro.network") != before) == differs
