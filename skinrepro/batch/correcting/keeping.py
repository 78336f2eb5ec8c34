"""Keep a file before a correction replaces it."""

import itertools
import shutil
from pathlib import Path

from skinrepro.support.files import atomic
from skinrepro.support.ownership import STATE_FOLDER

EARLIER = f"{STATE_FOLDER}-earlier"  # hidden, or every command would take the kept masks for further ones


def keep_earlier(path: Path, folder: Path) -> Path:
    """Copy a file into a folder's `EARLIER`, as NAME.kept-1.png or the first such name that is free."""
    names = (folder / EARLIER / f"{path.stem}.kept-{number}{path.suffix}" for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    with atomic(kept) as temporary:
        shutil.copy2(path, temporary)
    return kept
