"""The kit replaces only what it wrote itself and nobody has edited.

Each output folder has a hidden ledger with a digest of every file that the kit wrote there. A file that is not in
the ledger, or no longer has its digest, is somebody's work.
"""

import itertools
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from skinrepro.support.files import file_digest, read_json, write_json

STATE_FOLDER = ".skinrepro"  # the names of all the kit's hidden files begin so
_KEPT = "The earlier %s is kept as %s."
_log = logging.getLogger(__name__)


def _free_name(path: Path) -> Path:
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def set_aside(path: Path) -> Path:
    """Rename a file to the first free one of NAME.kept-1.SUFFIX, NAME.kept-2.SUFFIX and so on, and say so."""
    kept = path.rename(_free_name(path))
    _log.warning(_KEPT, path.name, kept.name)
    return kept


def is_set_aside(path: Path) -> bool:
    return ".kept-" in path.name


class Ledger:
    """What the kit has written below one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / f"{STATE_FOLDER}-written.json"
        self._lock = FileLock((folder / f"{STATE_FOLDER}-lock").resolve(), is_singleton=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes out, for instance between reading a table and writing it again. It can be nested."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._lock:
            yield

    def _digests(self) -> dict[str, str]:
        return read_json(self._file) if self._file.exists() else {}

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def knows(self, path: Path) -> bool:
        """Whether the kit once wrote a file of this name, which may have been edited since."""
        return self._name(path) in self._digests()

    def is_untouched(self, path: Path) -> bool:
        """Whether the file is there, exactly as the kit wrote it."""
        return path.is_file() and self._digests().get(self._name(path)) == file_digest(path)

    def untouched_below(self, place: Path) -> list[Path]:
        """The files in a subfolder, or the one file, that are exactly as the kit wrote them."""
        paths = [self.folder / name for name in self._digests()]
        return [path for path in paths if path.is_relative_to(place) and self.is_untouched(path)]

    def note(self, path: Path) -> None:
        """Record that the kit has just written this file."""
        with self.locked():
            write_json(self._file, self._digests() | {self._name(path): file_digest(path)})

    def remove(self, path: Path) -> None:
        """Free a name: delete the kit's own file, or set somebody's work aside."""
        if self.is_untouched(path):
            path.unlink()
        elif path.exists():
            set_aside(path)

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """Wrap the writing of `path`. Somebody's work of that name is set aside, unless the new file equals it."""
        with self.locked():
            kept = None
            if path.exists() and not self.is_untouched(path):
                kept = Path(shutil.copy2(path, _free_name(path)))
            try:
                yield path
                self.note(path)
            finally:
                if kept and path.exists() and file_digest(kept) == file_digest(path):
                    kept.unlink()
                elif kept:
                    _log.warning(_KEPT, path.name, kept.name)
