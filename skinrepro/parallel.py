"""Per-image work on every core, or on a cluster, through joblib."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import cv2
import joblib
from threadpoolctl import threadpool_limits
from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, **options: Any) -> Iterable[T]:
    """A progress bar on standard error that stays hidden for quick jobs and leaves nothing behind."""
    return tqdm(items, desc=what, leave=False, delay=1, mininterval=1, **options)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """While every core has an image of its own, the libraries' inner threads would only get in the way."""
    knobs: list[tuple[Callable[[int], None], int]] = [(cv2.setNumThreads, cv2.getNumThreads())]
    if torch := sys.modules.get("torch"):
        knobs.append((torch.set_num_threads, torch.get_num_threads()))
    try:
        with threadpool_limits(1, "blas"):
            for setter, _ in knobs:
                setter(1)
            yield
    finally:
        for setter, usual in knobs:
            setter(usual)


def each(function: Callable[[Any], T], items: Sequence, what: str) -> list[T]:
    """`function` of every item, in order. `joblib.parallel_config(backend="dask")` moves it to a cluster.

    By default it uses threads: OpenCV, torch and our compiled loops all release the interpreter's lock.
    """
    if len(items) < 2:
        return [function(item) for item in items]
    with _one_thread_each():
        pool = joblib.Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        return list(progress(pool(map(joblib.delayed(function), items)), what, total=len(items)))
