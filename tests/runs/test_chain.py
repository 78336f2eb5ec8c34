import json
import shutil
import sys

import nbformat
import pytest

from skinrepro.runs import Run
from skinrepro.support.errors import InputError


@pytest.fixture
def chain(tmp_path, cli):
    folder = tmp_path / "notebooks"
    folder.mkdir()
    write = "import pathlib, sys\npathlib.Path(out, 'results').mkdir(exist_ok=True)\n"
    write += "pathlib.Path(out, 'figures').mkdir(exist_ok=True)\npathlib.Path(out, 'figures', 'shared').touch()\n"
    sources = {
        "00_first": (
            "out = ''\nprofile = ''\ndata = ''\nflag = True",
            write + "pathlib.Path(out, 'results', 'a').write_text(repr(flag) + sys.prefix)",
        ),
        "01_second": (
            "out = ''\ndivisor = 1",
            write + "pathlib.Path(out, 'results', 'b').write_text(str(1 / divisor))",
        ),
    }
    for name, (parameters, code) in sources.items():
        cells = [
            nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
            nbformat.v4.new_code_cell(code),
        ]
        nbformat.write(
            nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}}),
            folder / f"{name}.ipynb",
        )
    return lambda *more: cli("reproduce", "--notebooks", folder, "--out", tmp_path / "run", *more)


def test_only_what_changed_runs_again(chain, tmp_path):
    results = tmp_path / "run" / "results"
    assert chain("-p", "flag", "false")[0] == 0
    assert (results / "a").read_text() == f"False{sys.prefix}"
    assert chain("-p", "flag", "false")[1].count("skipped") == 2
    assert chain("-p", "flag", "false", "-p", "divisor", "4")[1].count("skipped") == 1
    assert (results / "b").read_text() == "0.25"
    (results / "a").unlink()
    assert "skipped" not in chain("-p", "flag", "false", "-p", "divisor", "4")[1]


def test_a_failure_names_the_notebook_and_the_cell(chain):
    status, said = chain("-p", "divisor", "0")
    assert status == 1
    assert "01_second.ipynb failed in cell" in said and "1 / divisor" in said and "ZeroDivisionError" in said


@pytest.mark.parametrize(
    "arguments",
    [
        ("-p", "divisr", "2"),
        ("-p", "divisor", "two"),
        ("-p", "flag", "maybe"),
        ("--profile", "huge"),
        ("--data", "nowhere"),
    ],
)
def test_wrong_calls_are_refused_before_anything_runs(chain, tmp_path, arguments):
    assert chain(*arguments)[0] == 2
    assert not (tmp_path / "run").exists()


def test_the_real_notebooks_start_a_run_that_describes_itself(cli, tmp_path, small_dataset):
    status, said = cli(
        "reproduce", "--data", small_dataset, "--out", tmp_path / "run", "--until", "01", "-p", "seed", "7"
    )
    assert status == 0, said
    record = json.loads((tmp_path / "run" / "run.json").read_text(encoding="utf-8"))
    assert (record["format"], record["dataset"], record["seed"], record["synthetic"]) == (1, "own", 7, False)
    assert record["versions"]["torch"] and record["device"] and record["settings"]["detector"]["four_step"]


def test_missing_inputs_name_their_notebook(tmp_path, small_dataset):
    with pytest.raises(InputError, match="01_data"):
        Run.open(tmp_path)
    with pytest.raises(InputError, match="03_skinnet"):
        Run.start(tmp_path / "run", data=str(small_dataset)).trained("skinnet-crops")


def test_changed_data_leaves_no_stale_result(tmp_path, small_dataset):
    run = Run.start(tmp_path / "run", data=str(small_dataset))
    (run.folder / "results" / "alpha.csv").write_text("old")
    next(small_dataset.glob("test/masks/*")).touch()
    with pytest.raises(InputError, match="have changed"):
        _ = Run.open(run.folder).dataset
    Run.start(run.folder, data=str(small_dataset))
    assert not (run.folder / "results" / "alpha.csv").exists()


def test_another_run_or_a_strangers_folder_is_never_overwritten(tmp_path, small_dataset):
    Run.start(tmp_path / "run", "cpu", str(small_dataset))
    (tmp_path / "mine" / "figures").mkdir(parents=True)
    other = shutil.copytree(small_dataset, tmp_path / "clinic" / "own")
    for folder, profile, data in (("run", "demo", small_dataset), ("run", "cpu", other), ("mine", "demo", other)):
        with pytest.raises(InputError, match="another folder"):
            Run.start(tmp_path / folder, profile, str(data))
