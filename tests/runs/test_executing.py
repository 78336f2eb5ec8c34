import nbformat

from skinrepro.runs.executing import execute


def test_an_executed_copy_keeps_warnings_and_no_progress_bars(tmp_path):
    bar = "from tqdm import tqdm\nfor _ in tqdm(range(3), leave=False, disable=False): pass"
    warning = "import logging\nlogging.warning('look here')"
    cells = [nbformat.v4.new_code_cell(bar), nbformat.v4.new_code_cell(warning)]
    source = tmp_path / "00_first.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}), source)
    execute(source, tmp_path / "run", {})

    with_bar, with_warning = nbformat.read(tmp_path / "run" / "notebooks" / source.name, as_version=4).cells
    assert with_bar.outputs == []
    assert "look here" in with_warning.outputs[0].text
