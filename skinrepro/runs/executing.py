"""Execute one notebook with papermill, in this very Python, and store a copy that names no private path."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager

from skinrepro.runs.parameters import PATHS
from skinrepro.runs.record import stored_path
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import PACKAGE, read_json, write_text
from skinrepro.support.ownership import Ledger


class _OwnKernel(AsyncKernelManager):
    """Starts this interpreter, whatever kernels the user has registered."""

    @property
    def kernel_spec(self) -> KernelSpec:
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
        return KernelSpec(argv=command, display_name="Python 3", language="python")


def _is_progress_bar(output: dict[str, Any]) -> bool:
    """A bar redraws itself on one line of standard error, whereas a warning ends its line."""
    return output.get("name") == "stderr" and "\n" not in "".join(output["text"])


def _without_progress_bars(executed: dict[str, Any]) -> dict[str, Any]:
    """The notebook without the bars, which JupyterLab would show as empty pink boxes."""
    for cell in executed["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [output for output in cell["outputs"] if not _is_progress_bar(output)]
    return executed


def _without_private_paths(executed: dict[str, Any], out: Path) -> str:
    """The notebook's text without papermill's note of where it ran, nor the folders that tracebacks name."""
    for name in ("input_path", "output_path"):
        executed["metadata"]["papermill"].pop(name, None)
    text = json.dumps(executed, indent=1, ensure_ascii=False)
    short_names = {out: "..", Path(sys.prefix): "PYTHON", PACKAGE: PACKAGE.name, Path.home(): "~"}
    for place in sorted(short_names, key=lambda place: -len(place.parts)):
        if len(place.parts) > 2:  # a shorter one, such as /usr, names nobody and may be part of other text
            text = text.replace(json.dumps(str(place), ensure_ascii=False)[1:-1], short_names[place])
    return text + "\n"


def execute(notebook: Path, out: Path, parameters: dict[str, Any]) -> None:
    """Run a notebook, and keep the executed copy in out/notebooks/, where it can be run again as it is.

    Args:
        notebook: The source.
        out: The run folder, as a full path.
        parameters: Checked values for those that the notebook declares.
    """
    copy = out / "notebooks" / notebook.name
    if copy.resolve() == notebook.resolve():
        raise UsageError(f"Running into {out} would overwrite the notebooks themselves. Choose another folder.")
    copy.parent.mkdir(parents=True, exist_ok=True)
    paths = {name: stored_path(value, copy.parent) for name, value in parameters.items() if name in PATHS and value}

    with tempfile.TemporaryDirectory() as scratch:
        executed = Path(scratch) / notebook.name
        try:
            papermill.execute_notebook(
                notebook,
                executed,
                parameters | paths,
                kernel_name="python3",
                kernel_manager_class=_OwnKernel,
                resources={"metadata": {"path": str(copy.parent)}},  # the kernel's working folder
                progress_bar=False,
                stderr_file=sys.stderr,
            )
        except papermill.PapermillExecutionError as error:
            raise InputError(
                f"{notebook.name} failed in cell [{error.exec_count}]:\n\n{error.source}\n\n"
                f"{error.ename}: {error.evalue}\nThe whole traceback is in {copy}"
            ) from None
        finally:
            if executed.exists():
                with Ledger(out).replacing(copy):
                    write_text(copy, _without_private_paths(_without_progress_bars(read_json(executed)), out))

    cells = read_json(copy)["cells"]
    if any(cell["metadata"].get("papermill", {}).get("status", "completed") != "completed" for cell in cells):
        raise KeyboardInterrupt  # papermill swallows it
