"""Score outlines against true masks, at the truth's own size; and the helpers that all experiments share."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import official_images
from skinrepro.imaging.boundaries import boundary_scores
from skinrepro.imaging.decoding import LONG_SIDE, read_reduced
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.outline import Outline, Segmenter, read_for_segmenting
from skinrepro.imaging.scores import NAMES, score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.methods import METHODS, origin_of
from skinrepro.support.parallel import each

_log = logging.getLogger(__name__)


def picture(sample: Sample, long_side: int = LONG_SIDE) -> np.ndarray:
    """A sample's image, with at most `long_side` pixels on its longer side."""
    image, _ = read_reduced(sample.image, long_side)
    return image


def with_truth(sample: Sample, long_side: int = LONG_SIDE) -> tuple[np.ndarray, np.ndarray]:
    """What `picture` gives, and the true mask at that size."""
    image = picture(sample, long_side)
    truth = read_mask(sample.mask, of=sample.image)
    return image, resize(truth, size_of(image))


def scored(sample: Sample, outline: Outline) -> dict[str, Any]:
    """One image's row: its scores, and what the tables group by."""
    truth = read_mask(sample.mask, of=sample.image)
    mask = outline.mask(size_of(truth))
    return {
        "image_id": sample.id,
        **score(mask, truth),
        **boundary_scores(mask, truth),
        "confidence": outline.confidence,
        "lesion_share": truth.mean(),
        "touches_frame": touches_frame(truth),
        "diagnosis": official_images()["diagnosis"].get(sample.id, ""),
    }


def rows_of(function: Callable[[Any], list[dict[str, Any]]], items: Sequence, what: str) -> pd.DataFrame:
    """All the rows that `function` gives for the items, computed in parallel. `what` labels the progress bar."""
    return pd.DataFrame([row for rows in each(function, items, what) for row in rows])


def labelled(rows: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    """The rows with constant columns in front."""
    return rows.assign(**labels)[[*labels, *rows.columns]]


def unseen_by(method: str, samples: Sequence[Sample]) -> list[Sample]:
    """The samples that a method's shipped weights were not trained on. A score on the others would be no test."""
    if method not in METHODS or not METHODS[method].shipped:
        return list(samples)
    origin = origin_of(method)
    unseen = [sample for sample in samples if not origin.has_seen(sample.id)]
    if len(unseen) < len(samples):
        seen = len(samples) - len(unseen)
        _log.warning("%s was trained on %d of these %d images, so they are not scored.", method, seen, len(samples))
    return unseen


def score_method(find: Segmenter, samples: Sequence[Sample], **labels: Any) -> pd.DataFrame:
    """A row for each sample, less those that the method was trained on.

    Args:
        find: The method, as `methods.segmenter` gives it.
        samples: The images with their true masks.
        labels: Constant columns to put in front. `method` names the method.
    """
    method = str(labels.get("method", "scoring"))

    def row_of(sample: Sample) -> list[dict[str, Any]]:
        image, _ = read_for_segmenting(sample.image, find)
        return [scored(sample, find(image))]

    return labelled(rows_of(row_of, unseen_by(method, samples), method), **labels)


def spread_out(samples: Sequence[Sample], count: int) -> list[Sample]:
    """At most `count` samples, evenly spaced."""
    places = np.linspace(0, len(samples) - 1, min(count, len(samples))).astype(int)
    return [samples[place] for place in places]


def means(rows: pd.DataFrame, *by: str, columns: Sequence[str] = NAMES) -> pd.DataFrame:
    """Mean scores by group, for a quick look in a notebook."""
    return rows.groupby(list(by), sort=False)[list(columns)].mean().round(3)
