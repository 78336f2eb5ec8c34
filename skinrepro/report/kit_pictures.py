"""Pictures of the data, and of the shipped model's masks. Each is drawn from whichever samples it is given."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from skinrepro.data.datasets import Sample
from skinrepro.imaging import drawing
from skinrepro.imaging.scores import score
from skinrepro.methods import segment
from skinrepro.report.examples import small_to_large
from skinrepro.report.style import picture_grid
from skinrepro.runs import Run

_BLUE = (0, 114, 178)


def true_borders(samples: Sequence[Sample], run: Run) -> Figure:
    """Small to large lesions with their true borders."""
    pictures = []
    for image, truth in small_to_large(samples):
        pictures.append((f"{truth.mean():.0%} of the frame", drawing.contour(image, truth)))
    return picture_grid(pictures, columns=4)


def shipped_masks(samples: Sequence[Sample], run: Run) -> Figure:
    """Small to large lesions, with the true border in white and the default model's in blue."""
    pictures = []
    for image, truth in small_to_large(samples):
        mask = segment(image)
        with_truth = drawing.contour(image, truth, drawing.WHITE)
        painted = drawing.contour(with_truth, mask, _BLUE)
        pictures.append((f"JI {score(mask, truth)['JI']:.2f}", painted))
    return picture_grid(pictures, columns=4)
