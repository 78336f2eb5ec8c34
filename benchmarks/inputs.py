"""What the races run on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skinrepro.data.datasets import Sample
from skinrepro.imaging.decoding import picture_size, read_image
from skinrepro.imaging.encoding import write_image
from skinrepro.imaging.sizes import resize
from skinrepro.learning import weights
from skinrepro.learning.records import weights_file
from skinrepro.methods import methods_of
from skinrepro.runs.profiles import PROFILES


@dataclass(frozen=True)
class Inputs:
    samples: list[Sample]
    pairs: list[tuple[Path, Path]]
    scratch: Path
    train_on: Path | None

    def files(self, size: tuple[int, int] | None) -> list[Path]:
        """The samples as JPEG files of a size, or as they are."""
        if size is None:
            return [sample.image for sample in self.samples]
        paths = [self.scratch / "{}x{}".format(*size) / f"{sample.id}.jpg" for sample in self.samples]
        for path, sample in zip(paths, self.samples, strict=True):
            if not path.exists():
                write_image(path, resize(read_image(sample.image), size))
        return paths

    def sizes(self) -> Iterator[tuple[str, list[Path]]]:
        megapixels = np.median([np.prod(picture_size(path)) for path in self.files(None)]) / 1e6
        yield from (("256×192", self.files((256, 192))), ("1024×768", self.files((1024, 768))))
        yield f"original ({megapixels:.0f} MP)", self.files(None)

    def untrained_run(self) -> Path:
        """A run folder with the paper's networks at the paper's size, for their speed alone."""
        for name in {name for method in methods_of("vesal") for name in method.networks}:
            if not (path := weights_file(self.scratch, name)).exists():
                weights.save(path, weights.build(PROFILES["paper"].networks[name]), {"about": {"size": (512, 512)}})
        return self.scratch
