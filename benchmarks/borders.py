"""Score the borders of full-size masks with the kit and with MedPy, turn by turn. Run it on a quiet machine.

The truths are a dataset's masks, taken in turn until there are enough. Each prediction is its truth, bent at random.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks.inputs import phantom_originals
from skinrepro.data.layouts import open_dataset
from skinrepro.imaging.boundaries import boundary_scores
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import box_of
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.report.style import markdown

MASKS = 600  # as many as ISIC 2017's test set has
_BEND = 0.15  # how far a prediction's border strays, as a share of the root of the lesion's area
_BEND_GRID = (12, 16)  # the bend is drawn at so many rows and columns, and is smooth between them


def _bent(truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A mask that misses its truth about as a fair method's does."""
    height, width = truth.shape
    reach_px = _BEND * np.sqrt(np.count_nonzero(truth))
    shifts = rng.normal(0, reach_px, (*_BEND_GRID, 2)).astype(np.float32)
    sources = resize(shifts, size_of(truth))
    sources[..., 0] += np.arange(width)
    sources[..., 1] += np.arange(height)[:, None]
    return cv2.remap(truth.astype(np.uint8), sources[..., 0], sources[..., 1], cv2.INTER_NEAREST) > 0


def _pairs(folder: Path, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Predictions with their truths, one pair at a time, as they would not all fit in memory."""
    rng = np.random.default_rng(0)
    for sample in islice(cycle(open_dataset(folder).samples), count):
        truth = read_mask(sample.mask)
        yield _bent(truth, rng), truth


def medpy_scores(predicted: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """MedPy's HD95 and average surface distance, in the kit's unit. It has no boundary F-score.

    It is given only the box around both lesions. That leaves its results as they are, and spares it most of its work.
    """
    from medpy.metric.binary import assd, hd95

    left, top, right, bottom = box_of(predicted | truth).astype(int)
    box = np.s_[top:bottom, left:right]
    percent_per_px = 100 / np.hypot(*truth.shape)
    return {
        "HD95": hd95(predicted[box], truth[box]) * percent_per_px,
        "ASD": assd(predicted[box], truth[box]) * percent_per_px,
    }


def race(folder: Path, count: int) -> pd.DataFrame:
    """A row for each mask: its size, each side's seconds, and how far their scores differ."""
    square = np.ones((8, 8), bool)
    boundary_scores(square, square)  # both import on their first call, which is not timed
    medpy_scores(square, square)

    rows = []
    for predicted, truth in _pairs(folder, count):
        if not predicted.any():  # MedPy refuses an empty mask
            continue
        started = time.perf_counter()
        ours = boundary_scores(predicted, truth)
        between = time.perf_counter()
        theirs = medpy_scores(predicted, truth)
        ended = time.perf_counter()
        difference = max(abs(ours[name] - theirs[name]) for name in theirs)
        rows.append({"pixels": truth.size, "kit": between - started, "peer": ended - between, "difference": difference})
    return pd.DataFrame(rows)


def main() -> None:
    """Print one Markdown row: the whole time of each side, their ratio, and the largest difference in a score."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a dataset with full-size masks; default: phantoms")
    parser.add_argument("--masks", type=int, default=MASKS, help=f"how many to score; default: {MASKS}")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = race(options.data or phantom_originals(Path(scratch)), options.masks)
    summary = {
        "masks": len(rows),
        "median megapixels": f"{rows['pixels'].median() / 1e6:.1f}",
        "kit s": f"{rows['kit'].sum():.2f}",
        "MedPy s": f"{rows['peer'].sum():.2f}",
        "ratio": f"{rows['peer'].sum() / rows['kit'].sum():.1f}",
        "largest difference": f"{rows['difference'].max():.1g}",
    }
    print(markdown(pd.DataFrame([summary])))


if __name__ == "__main__":
    main()
