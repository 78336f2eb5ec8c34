"""What differs when a notebook calls the kit: how its paths are read, and how a hint is worded."""

import os
import sys
from pathlib import Path

from skinrepro.support.files import at_home, bundled

OVERVIEW = "00_overview.ipynb"


def in_notebook() -> bool:
    """Whether IPython is running this code."""
    return "IPython" in sys.modules and sys.modules["IPython"].get_ipython() is not None


def hint(*, notebook: str, otherwise: str) -> str:
    """What to do next, in the terms of the place that the reader is in: a notebook has parameters, not flags."""
    return notebook if in_notebook() else otherwise


def typed_path(path: str | Path) -> Path:
    """The place that a parameter means, such as the README's `data/isic2017`.

    A notebook works in its own folder, while commands are typed one folder higher. So among the kit's notebooks, a
    relative path counts from the folder above, unless it starts with ./ or ../ or exists beside them. Copied
    notebooks put new files into their own folder, which is as far as JupyterLab can see.
    """
    place = at_home(path)
    is_explicit = place.is_absolute() or os.fspath(path).replace("\\", "/").startswith(("./", "../"))
    if is_explicit or place.exists() or not (in_notebook() and Path(OVERVIEW).exists()):
        return place
    above = ".." / place
    in_checkout = Path.cwd().resolve() == bundled("notebooks")
    return above if above.exists() or in_checkout else place
