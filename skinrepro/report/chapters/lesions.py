"""The image that a chapter follows through a method."""

from dataclasses import dataclass

import numpy as np

from skinrepro.data.phantoms import phantom
from skinrepro.experiments.scoring import spread_out
from skinrepro.report.examples import example_of, merit
from skinrepro.report.sources import is_phantom
from skinrepro.runs import Run
from skinrepro.support.errors import UsageError

CANDIDATES = 12
_PHANTOM = "synthetic phantom"


@dataclass(frozen=True, repr=False)
class Lesion:
    """An image with its true mask.

    Attributes:
        image: RGB uint8 (H, W, 3), with 512 pixels on its long side.
        truth: The true mask (H, W).
        name: What the pictures' titles call it. A phantom's name says that it is synthetic.
    """

    image: np.ndarray
    truth: np.ndarray
    name: str

    def __repr__(self) -> str:
        return f"Lesion({self.name})"


def drawn_lesion(seed: int, features: tuple[str, ...] | None = None) -> Lesion:
    """A phantom. The arguments are those of `data.phantoms.phantom`."""
    drawn = phantom(seed, features=features)
    return Lesion(drawn.image, drawn.mask, _PHANTOM)


def lesion_of(run: Run, rank: int = 0, method: str = "otsu") -> Lesion:
    """One of a run's validation images: a real one if the run has real data. No test image is looked at.

    Up to `CANDIDATES` images are ranked. Lesions of some size that lie clear of the frame come first, and among
    them those that `method` segments best.

    Args:
        run: The run whose images are used.
        rank: 0 is the clearest image, 1 the next, and -1 the hardest.
        method: The name of a segmentation method.
    """
    samples = spread_out(run.dataset.validation(0), CANDIDATES)
    if not -len(samples) <= rank < len(samples):
        raise UsageError(f"rank is {rank}; expected 0 for the clearest image, up to {len(samples) - 1}, or -1.")

    examples = {sample.id: example_of(sample) for sample in samples}
    ranked = sorted(examples, key=lambda image_id: merit(examples[image_id], method), reverse=True)
    image_id = ranked[rank]
    image, truth = examples[image_id]
    return Lesion(image, truth, _PHANTOM if is_phantom(image_id) else image_id)
