"""Score outlines against true masks, at the truth's own size."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from skinrepro.data import check
from skinrepro.data.layouts import Dataset, Sample, open_dataset
from skinrepro.data.manifests import official_images
from skinrepro.errors import InputError
from skinrepro.images import read_image, read_mask, resize, shrink, size_of
from skinrepro.masks import touches_frame
from skinrepro.methods import Segmenter
from skinrepro.metrics import score
from skinrepro.outline import Outline
from skinrepro.parallel import each
from skinrepro.photographs import LONG_SIDE, reduced
from skinrepro.runs import Run


def picture(sample: Sample, long_side: int = LONG_SIDE) -> np.ndarray:
    return shrink(read_image(sample.image, at_least=long_side // 2), long_side)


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
    return labelled(rows_of(lambda sample: [scored(sample, find(reduced(sample.image)[0]))], samples, what), **labels)


def checked_dataset(folder: str) -> Dataset:
    dataset = open_dataset(folder)
    check.require_sound(dataset)
    return dataset


def test_sets(run: Run, ph2: str = "") -> dict[str, list[Sample]]:
    """The run's test images by dataset, and all of PH2 if its folder is given."""
    sets = {run.dataset.name: run.dataset.split("test")}
    if ph2:
        if (dataset := checked_dataset(ph2)).name != "ph2":
            raise InputError(f"{ph2} does not look like PH2: its images are named IMD002.bmp and so on.")
        sets["ph2"] = list(dataset.samples)
    return sets


def spread_out(samples: Sequence[Sample], count: int) -> list[Sample]:
    """At most `count` samples, evenly spaced."""
    return [samples[i] for i in np.linspace(0, len(samples) - 1, min(count, len(samples))).astype(int)]


def means(rows: pd.DataFrame, *by: str, columns: Sequence[str] = ("AC", "DC", "JI", "SE", "SP")) -> pd.DataFrame:
    """Mean scores by group, for a quick look in a notebook."""
    return rows.groupby(list(by), sort=False)[list(columns)].mean().round(3)
