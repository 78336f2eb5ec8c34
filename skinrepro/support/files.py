"""Writing files whole or not at all, finding the kit's own files, and fingerprints."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import platformdirs

from skinrepro.support.errors import UsageError

PACKAGE = Path(__file__).resolve().parents[1]


def bundled(name: str) -> Path:
    """`notebooks`, `data_manifests` or `figures`: inside an installed wheel, or at the top of a checkout."""
    installed = PACKAGE / "bundled" / name
    return installed if installed.is_dir() else PACKAGE.parent / name


def at_home(path: str | Path) -> Path:
    """Expand a leading ~. Path's own method would raise on a file called ~mole.jpg."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def cache_folder() -> Path:
    """Where resized images and phantoms are kept. It can be deleted at any time."""
    return Path(os.environ.get("SKINREPRO_CACHE") or platformdirs.user_cache_dir("skinrepro"))


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, with the same suffix. Whatever still has that name afterwards is deleted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield temporary
    except OSError as error:
        if error.errno and error.filename in (None, str(temporary)):  # as when the disk is full
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, and rename it to `path` once the block has succeeded."""
    with scratch_beside(path) as temporary:
        yield temporary
        temporary.replace(path)


def write_bytes(path: Path, content: bytes) -> bytes:
    with atomic(path) as temporary:
        temporary.write_bytes(content)
    return content


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def fingerprint(*values: Any) -> str:
    """A short digest of JSON-like values, the same on every machine."""
    return bytes_digest(json.dumps(values, sort_keys=True, default=str).encode())


class Stamp(NamedTuple):
    """What changes when a file does."""

    path: str
    size: int
    modified_ns: int


def stamp(path: Path) -> Stamp:
    status = path.stat()
    return Stamp(str(path.resolve()), status.st_size, status.st_mtime_ns)


def bytes_digest(content: bytes) -> str:
    """What `file_digest` gives for a file with this content."""
    return hashlib.sha256(content).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A short digest of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def shown_path(path: str | Path) -> str:
    """A path as it may be stored or shown: as it was given, but with ~ for the home folder, which names its user."""
    place = Path(path)
    if place.is_absolute() and place.is_relative_to(Path.home()) and Path.home().name:
        place = "~" / place.relative_to(Path.home())
    return place.as_posix()


def distinct_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many of its parents as it takes to tell them all apart."""
    places = [folder.resolve().parts for folder in folders]
    for depth in range(1, max(map(len, places), default=0)):
        names = ["/".join(parts[-depth:]) for parts in places]
        if len(set(names)) == len(names):
            return names
    raise UsageError(f"The folders are [{', '.join(map(str, folders))}]; expected at least one, and none twice.")
