import json
import os
import signal
import subprocess
import sys
import time

import nbformat
import pytest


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
    assert (record["format"], record["dataset"], record["seed"], record["synthetic"]) == (2, "own", 7, False)
    assert record["data"] == "../own"
    assert record["versions"]["torch"] and record["device"] and record["settings"]["detector"]["four_step"]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_chain_goes_on_where_it_was(chain, tmp_path, how):
    notebook = nbformat.read(tmp_path / "notebooks" / "01_second.ipynb", 4)
    wait = "import pathlib, time\nif not pathlib.Path('reached').exists():\n    open('reached', 'w'); time.sleep(99)"
    notebook.cells.insert(1, nbformat.v4.new_code_cell(wait))
    nbformat.write(notebook, tmp_path / "notebooks" / "01_second.ipynb")
    command = ["-m", "skinrepro", "reproduce", "--notebooks", tmp_path / "notebooks", "--out", tmp_path / "run"]
    process = subprocess.Popen([sys.executable, *command], preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    while not (tmp_path / "run" / "notebooks" / "reached").exists() and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(getattr(signal, how))
    assert process.wait(60) == {"SIGKILL": -9, "SIGINT": 130}[how]
    status, said = chain()
    assert status == 0 and "00_first: unchanged" in said and "01_second: done" in said


def test_a_run_names_no_path_and_leaves_the_process_as_it_was(chain, tmp_path, small_dataset):
    before = dict(os.environ), os.getcwd()  # noqa: PTH109
    assert chain("--data", small_dataset, "-p", "divisor", "0")[0] == 1
    assert (dict(os.environ), os.getcwd()) == before  # noqa: PTH109
    for path in [*tmp_path.glob("run/notebooks/*.ipynb"), *tmp_path.glob("run/*.json")]:
        assert tmp_path.name not in path.read_text(encoding="utf-8")


def test_an_executed_notebook_that_was_edited_is_kept(chain, tmp_path):
    chain("--until", "00")
    (tmp_path / "run" / "notebooks" / "00_first.ipynb").write_text("my notes")
    chain("--until", "00", "-p", "flag", "false")
    assert (tmp_path / "run" / "notebooks" / "00_first.kept-1.ipynb").read_text() == "my notes"


def test_a_users_methods_are_scored_before_the_report_which_then_runs_again(chain, tmp_path, monkeypatch):
    executed = []
    monkeypatch.setattr("skinrepro.runs.chain.execute", lambda notebook, *_: executed.append(notebook.name[:2]))
    (tmp_path / "notebooks" / "01_second.ipynb").rename(tmp_path / "notebooks" / "09_report.ipynb")
    for _ in range(2):
        chain("--method", "numpy:ones_like")
    assert executed == ["00", "20", "09", "20", "09"]

    chain()
    executed.clear()
    parts = tmp_path / "run" / "results" / "parts" / "segmentation"
    parts.mkdir(parents=True)
    (parts / "function-dark.csv").touch()
    for _ in range(2):
        chain()
    assert executed == ["09"]
