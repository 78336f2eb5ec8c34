"""Find the pictures below a folder, and keep account of everything else that is there."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from skinrepro.support.ownership import STATE_FOLDER

SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".bmp",
    ".tif",
    ".tiff",
    ".gif",
    ".webp",
    ".avif",
    ".heic",
    ".heif",
}
_NAMES_SHOWN = 3


@dataclass
class Listing:
    """What a folder holds.

    Attributes:
        pictures: The files that are taken, in name order.
        passed_over: The others, by the reason for it.
        unreadable: Folders and links that could not be opened, each with the cause.
    """

    pictures: list[Path] = field(default_factory=list)
    passed_over: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[Path, str] = field(default_factory=dict)

    def pass_over(self, paths: list[Path], reason: str) -> None:
        unwanted = set(paths)
        self.pictures = [path for path in self.pictures if path not in unwanted]
        self.passed_over[reason] += paths

    def notes(self) -> list[str]:
        """A sentence for each reason to pass something over."""
        return [
            f"Passed over {len(paths)} as {reason}: {some_of([path.name for path in paths])}"
            for reason, paths in self.passed_over.items()
            if paths
        ]


def some_of(names: list[str], most: int = _NAMES_SHOWN) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def list_pictures(folder: Path) -> Listing:
    """Every picture below a folder. Linked folders are followed, but no folder is listed twice."""
    listing = Listing()
    visited = set()

    def cannot_open(error: OSError) -> None:
        listing.unreadable[Path(error.filename)] = f"this folder cannot be opened ({error.strerror})"

    for place, subfolders, files in os.walk(folder, onerror=cannot_open, followlinks=True):
        here = Path(place)
        if here.resolve() in visited:
            listing.passed_over["a second link to a folder"].append(here)
            subfolders.clear()
            continue
        visited.add(here.resolve())

        hidden = [name for name in (*subfolders, *files) if _is_hidden(name)]
        listing.passed_over["hidden"] += [here / name for name in hidden if not name.startswith(STATE_FOLDER)]
        subfolders[:] = sorted(set(subfolders) - set(hidden))
        for name in sorted(set(files) - set(hidden)):
            path = here / name
            if not path.exists():
                listing.unreadable[path] = "this link leads nowhere"
            elif path.suffix.lower() in SUFFIXES and path.is_file():
                listing.pictures.append(path)
            else:
                listing.passed_over["not named like a picture"].append(path)
    listing.pictures.sort()
    return listing
