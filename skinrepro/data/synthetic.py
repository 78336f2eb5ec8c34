"""Phantoms as a dataset on disk, so that they take the same path as real images."""

from dataclasses import replace
from pathlib import Path

from skinrepro.data import phantoms
from skinrepro.data.datasets import SPLITS, Dataset, with_even_folds
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import Size
from skinrepro.support.files import cache_folder, fingerprint
from skinrepro.support.parallel import each
from skinrepro.support.provenance import code_digest

NAME = "phantoms"
_SEEDS_PER_SPLIT = 10_000


def write_phantoms(folder: Path, counts: tuple[int, ...], size: Size = (384, 288)) -> None:
    """Write so many training, validation and test phantoms as SPLIT/images and SPLIT/masks."""

    def write(item: tuple[str, int]) -> None:
        split, seed = item
        mask = folder / split / "masks" / f"synthetic_{seed:05d}.png"
        if not mask.exists():
            drawn = phantoms.phantom(seed, size)
            write_image(folder / split / "images" / mask.name, drawn.image)
            write_image(mask, drawn.mask)

    seeds = []
    for place, (split, count) in enumerate(zip(SPLITS, counts, strict=True)):
        seeds += [(split, _SEEDS_PER_SPLIT * place + number) for number in range(count)]
    each(write, seeds, "drawing phantoms")


def phantom_dataset(counts: tuple[int, ...]) -> Dataset:
    """So many training, validation and test phantoms, drawn once into the cache."""
    folder = cache_folder() / NAME / fingerprint(code_digest(phantoms.__name__), counts)
    write_phantoms(folder, counts)
    dataset = open_dataset(folder)
    return replace(dataset, name=NAME, samples=with_even_folds(dataset.samples))
