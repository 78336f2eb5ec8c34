"""`skinrepro notebooks`."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from skinrepro.demos.student import without_answers
from skinrepro.support.files import at_home, bundled, write_bytes
from skinrepro.support.notebook import OVERVIEW

_LINKED = ("docs", "figures", "data_manifests", "CONTRIBUTING.md")  # what the notebooks and the docs link to

# JupyterLab opens nothing above its folder, so in a copy everything lies beside the notebooks, not a level above.
_MOVED = {
    ".ipynb": {b"](../": b"](", b"../runs/": b"./runs/"},
    ".md": {b"](../notebooks/": b"](../", b"](notebooks/": b"]("},
}
_LINK_TO_SOURCE = re.compile(rb"\[([^\]]*)\]\((?:\.\./)?skinrepro/[^)]*\)")  # not copied, so only its words stay


def add_arguments(notebooks: ArgumentParser) -> None:
    notebooks.add_argument("folder", type=at_home)
    notebooks.add_argument("--student", action="store_true", help="leave out the exercises' answers and solutions")
    notebooks.set_defaults(run=run)


def _copy(source: Path, target: Path, student: bool = False) -> bool:
    """Copy a file with its links adjusted, unless the target exists. Return whether it was copied."""
    if target.exists():
        return False
    content = source.read_bytes()
    if source.suffix in _MOVED:
        content = _LINK_TO_SOURCE.sub(rb"\1", content)
        for old, new in _MOVED[source.suffix].items():
            content = content.replace(old, new)
    write_bytes(target, without_answers(content) if student else content)
    return True


def _linked_files() -> list[Path]:
    """The docs and the recorded results, relative to the folder that holds them. Hidden files are left out."""
    top = bundled("notebooks").parent
    found = []
    for name in _LINKED:
        found += [top / name, *(top / name).rglob("*")]
    files = [path.relative_to(top) for path in found if path.is_file()]
    return [path for path in files if not any(part.startswith(".") for part in path.parts)]


def run(options: Namespace) -> int:
    notebooks = bundled("notebooks")
    left_alone = "already there, left as it is"
    if options.student:
        left_alone += ", with any answers that it holds"
    for notebook in sorted(notebooks.glob("*.ipynb")):
        target = options.folder / notebook.name
        print(target if _copy(notebook, target, options.student) else f"{target}: {left_alone}")
    for path in _linked_files():
        _copy(notebooks.parent / path, options.folder / path)
    print(f"The docs that they link to are beside them. Run `jupyter lab` in {options.folder}, and open {OVERVIEW}.")
    return 0
