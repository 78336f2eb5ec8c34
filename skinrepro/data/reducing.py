"""`skinrepro data reduce`: a small copy of a dataset, such as the ones that the recorded results were made on."""

from pathlib import Path

from skinrepro.data.cache import resized
from skinrepro.data.check import checked_dataset
from skinrepro.data.datasets import SPLITS, Sample
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import MIN_SIDE, Size
from skinrepro.support.errors import UsageError
from skinrepro.support.parallel import each

MAX_SIDE = 4096


def reduce_dataset(source: Path, target: Path, size: Size, splits: tuple[str, ...] = SPLITS) -> int:
    """Write a dataset's images as JPEG and its masks as PNG, squeezed to one size, under their own names and folders.

    Args:
        source: The dataset's folder.
        target: The copy's folder, which must be new or empty.
        size: The copies' width and height. The aspect ratio is not kept.
        splits: Which splits to copy.

    Returns:
        The number of images written.
    """
    if not MIN_SIDE <= min(size) <= max(size) <= MAX_SIDE:
        raise UsageError(f"The size is {size[0]}×{size[1]}; each side must be from {MIN_SIDE} to {MAX_SIDE}.")
    if target.resolve().is_relative_to(source.resolve()) or (target.exists() and any(target.iterdir())):
        raise UsageError(f"{target} is not empty, or lies inside {source}. Choose a new folder beside it.")
    samples = [sample for sample in checked_dataset(source).samples if sample.split in splits]

    def write(sample: Sample) -> None:
        image, mask = resized(sample, size)
        write_image(target / sample.image.relative_to(source).with_suffix(".jpg"), image)
        write_image(target / sample.mask.relative_to(source).with_suffix(".png"), mask)

    each(write, samples, "reducing")
    return len(samples)
