"""Score a user's functions and a run's variants on its test images, so that they stand beside the kit's methods."""

import logging
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from skinrepro.data.datasets import Sample
from skinrepro.experiments.detection import is_phantom_set
from skinrepro.experiments.scoring import labelled, rows_of, scored
from skinrepro.imaging.outline import Segmenter, read_for_segmenting
from skinrepro.imaging.own_function import MethodFailed
from skinrepro.methods import Method, MethodChoice, origin_of, segmenter, variants_in
from skinrepro.runs import Run
from skinrepro.runs.tables import FUNCTION_PART, VARIANT_PART, is_kits_name
from skinrepro.support.errors import InputError, UsageError
from skinrepro.support.files import fingerprint

_LETTERS_IN_FILE_NAME = 60
_log = logging.getLogger(__name__)


def _row_of(find: Segmenter, sample: Sample) -> list[dict[str, Any]]:
    image, _ = read_for_segmenting(sample.image, find)
    try:
        outline = find(image)
    except MethodFailed as error:  # a mean that left this image out would flatter the method
        raise MethodFailed(f"On {sample.id}, {error}. Return an empty mask where it finds nothing.") from error
    return [scored(sample, outline)]


def _on_every_test_set(run: Run, find: Segmenter, name: str, fold: int) -> pd.DataFrame:
    parts = []
    for dataset, samples in run.test_sets.items():
        rows = rows_of(partial(_row_of, find), samples, name).assign(synthetic=is_phantom_set(run, dataset))
        parts.append(labelled(rows, method=name, dataset=dataset, fold=fold))
    return pd.concat(parts)


def score_function(run: Run, function: MethodChoice, name: str = "") -> pd.DataFrame:
    """Score a user's function on every test set of a run. Its rows replace any earlier ones of that name.

    Args:
        run: The run, whose report then shows the function with the other methods.
        function: From an RGB array to a mask, chances or logits; or its "module:function".
        name: What the tables call it. By default, that is its own name.

    Returns:
        A row for each dataset and image, as stored in the run's segmentation table.
    """
    if not callable(function) and ":" not in function:
        raise UsageError(f"The method is {function!r}; expected a function, or its name as module:function.")
    name = name or origin_of(function).method
    if is_kits_name(name) or name in variants_in(run.folder):
        raise UsageError(f"The run already has a method or a network called {name}. Give yours another `name`.")
    rows = _on_every_test_set(run, segmenter(function), name, fold=0)
    readable = re.sub(r"\W+", "-", name, flags=re.ASCII)[:_LETTERS_IN_FILE_NAME]
    run.write("segmentation", rows, part=f"{FUNCTION_PART}{readable}-{fingerprint(name)}")
    return rows


def _score_variant(run: Run, variant: Method) -> pd.DataFrame:
    try:
        for fold in run.folds:
            for network in variant.networks:
                run.trained(network, fold)
    except InputError as error:
        _log.warning("%s is not scored: %s", variant.name, error)
        return pd.DataFrame()
    parts = []
    for fold in run.folds:
        parts.append(_on_every_test_set(run, segmenter(variant.name, run.folder, fold), variant.name, fold))
    rows = pd.concat(parts)
    run.write("segmentation", rows, part=VARIANT_PART + "+".join(variant.networks))
    return rows


def score_own_methods(run: Run, functions: Sequence[MethodChoice] = ()) -> pd.DataFrame:
    """Score some functions, and every variant that was trained in the run, on each of its test sets.

    A variant is scored only with the run's own networks, as the method that it is compared with is. If its partner
    has not been trained yet, a notice says so.

    Args:
        run: The run, whose report then shows them with the other methods.
        functions: As for `score_function`.

    Returns:
        A row for each method, dataset, fold and image.
    """
    names = [origin_of(function).method for function in functions]
    if len(set(names)) < len(names):
        raise UsageError(f"The methods are called {', '.join(names)}. Rename one, so that the tables tell them apart.")
    parts = [score_function(run, function) for function in functions]
    parts += [_score_variant(run, variant) for variant in variants_in(run.folder).values()]
    return pd.concat(parts) if parts else pd.DataFrame()
