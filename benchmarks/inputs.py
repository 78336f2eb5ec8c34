"""What the races run on."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skinrepro.change.growth import follow_up
from skinrepro.data.datasets import Sample
from skinrepro.data.phantoms import phantom
from skinrepro.imaging.decoding import picture_size, read_image
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import Size, resize
from skinrepro.learning import weights
from skinrepro.learning.records import weights_file
from skinrepro.methods import METHODS
from skinrepro.runs.profiles import PROFILES

SMALL = (256, 192)
MEDIUM = (1024, 768)
_PHANTOMS = 4
_ORIGINAL = (3008, 2000)  # a common size in ISIC 2017
_VISIT = (600, 450)  # the size of HAM10000's images


def phantom_originals(folder: Path) -> Path:
    """Write a dataset of full-size phantoms, and return its folder."""
    for seed in range(_PHANTOMS):
        drawn = phantom(seed, _ORIGINAL)
        write_image(folder / "images" / f"{seed}.jpg", drawn.image)
        write_image(folder / "masks" / f"{seed}.png", drawn.mask)
    return folder


def phantom_pairs(folder: Path) -> list[tuple[Path, Path]]:
    """Write two visits of some phantoms, which grow by a tenth, and return their files."""
    pairs = []
    for seed in range(_PHANTOMS):
        drawn = phantom(seed, _VISIT)
        before = folder / f"{seed}a.jpg"
        after = folder / f"{seed}b.jpg"
        write_image(before, drawn.image)
        write_image(after, follow_up(drawn.image, drawn.mask, 1.1).image)
        pairs.append((before, after))
    return pairs


def size_name(size: Size) -> str:
    """A size as the tables write it."""
    width, height = size
    return f"{width}×{height}"


@dataclass(frozen=True)
class Inputs:
    """The data of one benchmark.

    Attributes:
        samples: Full-size images with their masks.
        pairs: The files of two visits each.
        scratch: A folder for resized copies and for outputs.
        train_on: ISIC 2017, if the training is to be raced.
    """

    samples: list[Sample]
    pairs: list[tuple[Path, Path]]
    scratch: Path
    train_on: Path | None

    def files(self, size: Size) -> list[Path]:
        """The samples as JPEG files of this size."""
        paths = []
        for sample in self.samples:
            path = self.scratch / size_name(size) / f"{sample.id}.jpg"
            if not path.exists():
                write_image(path, resize(read_image(sample.image), size))
            paths.append(path)
        return paths

    def sizes(self) -> dict[str, list[Path]]:
        """The samples' files at a small size, at a medium one and as they are, by the name of that size."""
        originals = [sample.image for sample in self.samples]
        megapixels = np.median([np.prod(picture_size(path)) for path in originals]) / 1e6
        return {
            size_name(SMALL): self.files(SMALL),
            size_name(MEDIUM): self.files(MEDIUM),
            f"original ({megapixels:.0f} MP)": originals,
        }

    def new_folder(self) -> Path:
        """An empty output folder. In a used one, the kit could skip work that is already done."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def weights_for(self, method: str) -> Path | None:
        """A run folder with the method's networks at the paper's size, untrained. None if it is not Vesal's."""
        if METHODS[method].family != "vesal":
            return None
        profile = PROFILES["paper"]
        for network in METHODS[method].networks:
            path = weights_file(self.scratch, network)
            if not path.exists():
                weights.save(path, weights.build(profile.networks[network]), {"about": {"size": profile.size}})
        return self.scratch
