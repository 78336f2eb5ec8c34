"""`skinrepro notebooks`."""

import shutil
from argparse import ArgumentParser, Namespace

from skinrepro.support.files import at_home, bundled


def add_arguments(notebooks: ArgumentParser) -> None:
    notebooks.add_argument("folder", type=at_home)
    notebooks.set_defaults(run=run)


def run(options: Namespace) -> int:
    options.folder.mkdir(parents=True, exist_ok=True)
    for notebook in sorted(bundled("notebooks").glob("*.ipynb")):
        target = options.folder / notebook.name
        if target.exists():
            print(f"{target}: already there, left as it is")
        else:
            shutil.copyfile(notebook, target)
            print(target)
    return 0
