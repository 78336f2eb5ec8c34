"""Writing files whole or not at all, finding the kit's own files, and fingerprints."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import platformdirs

PACKAGE = Path(__file__).resolve().parent
SHIPPED_MODEL = PACKAGE / "weights" / "default.safetensors"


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
def atomic(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, and rename it to `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid4().hex}{path.suffix}")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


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
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:16]


def stamp(path: Path) -> tuple[str, int, int]:
    """What changes when a file does: its place, size and time of modification."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns
