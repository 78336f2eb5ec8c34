"""A link from a notebook to a file that it has written."""

import os
from pathlib import Path
from urllib.parse import quote

from skinrepro.report.style import Shown, as_text


def link_to(path: Path) -> Shown:
    """A notebook output that opens this file, such as the report, in a tab of JupyterLab."""
    from_notebook = Path(os.path.relpath(path)).as_posix()
    return Shown(path.name, f"Open [{as_text(path.name)}]({quote(from_notebook)}).")
