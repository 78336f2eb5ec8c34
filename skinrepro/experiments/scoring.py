"""Score outlines against true masks, at the truth's own size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data.datasets import Sample
from skinrepro.data.manifests import official_images
from skinrepro.imaging.decoding import LONG_SIDE, read_reduced
from skinrepro.imaging.mask_files import read_mask
from skinrepro.imaging.masks import touches_frame
from skinrepro.imaging.outline import Outline, Segmenter, read_for_segmenting
from skinrepro.imaging.scores import score
from skinrepro.imaging.sizes import resize, size_of
from skinrepro.support.parallel import each


def picture(sample: Sample, long_side: int = LONG_SIDE) -> np.ndarray:
    return read_reduced(sample.image, long_side)[0]


def with_truth(sample: Sample, long_side: int = LONG_SIDE) -> tuple[np.ndarray, np.ndarray]:
    image = picture(sample, long_side)
    return image, resize(read_mask(sample.mask, of=sample.image), size_of(image))


def scored(sample: Sample, outline: Outline) -> dict[str, Any]:
    truth, diagnoses = read_mask(sample.mask, of=sample.image), official_images()["diagnosis"]
    return {
        "image_id": sample.id,
        **score(outline.mask(size_of(truth)), truth),
        "confidence": outline.confidence,
        "lesion_share": truth.mean(),
        "touches_frame": touches_frame(truth),
        "diagnosis": diagnoses.get(sample.id, ""),
    }


def rows_of(function: Callable[[Any], list[dict[str, Any]]], items: Sequence, what: str) -> pd.DataFrame:
    """All the rows that `function` gives for the items, computed in parallel."""
    return pd.DataFrame([row for rows in each(function, items, what) for row in rows])


def labelled(rows: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    """The rows with constant columns in front."""
    return rows.assign(**labels)[[*labels, *rows.columns]]


def score_method(find: Segmenter, samples: Sequence[Sample], **labels: Any) -> pd.DataFrame:
    what = str(labels.get("method", "scoring"))
    return labelled(
        rows_of(lambda sample: [scored(sample, find(read_for_segmenting(sample.image)[0]))], samples, what), **labels
    )


def spread_out(samples: Sequence[Sample], count: int) -> list[Sample]:
    """At most `count` samples, evenly spaced."""
    return [samples[i] for i in np.linspace(0, len(samples) - 1, min(count, len(samples))).astype(int)]


def means(rows: pd.DataFrame, *by: str, columns: Sequence[str] = ("AC", "DC", "JI", "SE", "SP")) -> pd.DataFrame:
    """Mean scores by group, for a quick look in a notebook."""
    return rows.groupby(list(by), sort=False)[list(columns)].mean().round(3)
