import pandas as pd

from skinrepro.report.files import as_latex, table_csv
from skinrepro.report.style import markdown


def cells_of(text):
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in text.splitlines()]


def test_names_stay_text_in_every_format():
    table = pd.DataFrame({"<name>": ["=a_b|<i>\n\\input{x}%"]})
    latex = as_latex(table, "caption")
    assert r"\input{" not in latex and r"a\_b" in latex
    assert b"'=a" in table_csv(table, "caption")
    header, _, row = cells_of(markdown(table))
    assert header == [r"\<name>"] and row == [r"=a_b\|\<i> \\input{x}%"]


def test_markdown_does_not_reformat_numbers():
    table = pd.DataFrame({"score": ["0.880"], "gain": ["+0.100"], "id": ["00123"], "name": ["1e5"], "images": [600]})
    assert cells_of(markdown(table))[-1] == ["0.880", "+0.100", "00123", "1e5", "600"]
