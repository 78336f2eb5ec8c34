"""Per-image work on every core, or on a cluster, through joblib."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeVar

import joblib
from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, **options: Any) -> Iterable[T]:
    """A progress bar on standard error that stays hidden for quick jobs and leaves nothing behind."""
    return tqdm(items, desc=what, leave=False, delay=1, mininterval=1, **options)


def each(
    function: Callable[[Any], T],
    items: Sequence,
    what: str,
    prefer: Literal["threads", "processes"] = "threads",
) -> list[T]:
    """`function` of every item, in order. `joblib.parallel_config(backend="dask")` moves it to a cluster."""
    step = 64 * joblib.cpu_count()  # in rounds, since not every backend can report results as they come
    results: list[T] = []
    with joblib.Parallel(n_jobs=-1 if len(items) > 1 else 1, prefer=prefer) as pool:
        for start in progress(range(0, len(items), step), what, unit_scale=step):
            results += pool(joblib.delayed(function)(item) for item in items[start : start + step])
    return results
