"""Phantoms as a dataset on disk, so that they take the same path as real images."""

from dataclasses import replace
from pathlib import Path

from skinrepro.data import phantoms
from skinrepro.data.datasets import SPLITS, Dataset
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import Size
from skinrepro.support.files import cache_folder, fingerprint
from skinrepro.support.parallel import each

NAME = "phantoms"


def write_phantoms(folder: Path, counts: tuple[int, ...], size: Size = (384, 288)) -> None:
    """Write so many training, validation and test phantoms as SPLIT/images and SPLIT/masks."""

    def write(item: tuple[str, int]) -> None:
        split, seed = item
        mask = folder / split / "masks" / f"synthetic_{seed:05d}.png"
        if not mask.exists():
            drawn = phantoms.phantom(seed, size)
            write_image(folder / split / "images" / mask.name, drawn.image)
            write_image(mask, drawn.mask)

    seeds = [(split, 10_000 * n + k) for n, split in enumerate(SPLITS) for k in range(counts[n])]
    each(write, seeds, "drawing phantoms")


def phantom_dataset(counts: tuple[int, ...]) -> Dataset:
    recipe = Path(phantoms.__file__).read_text(encoding="utf-8")
    folder = cache_folder() / NAME / fingerprint(recipe, counts)
    write_phantoms(folder, counts)
    return replace(open_dataset(folder), name=NAME)
