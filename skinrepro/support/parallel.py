"""Per-image work on every core, or on a cluster, through joblib; and threads within one image."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from functools import cache, cached_property
from typing import Any, TypeVar

import cv2
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, **options: Any) -> Iterable[T]:
    """A progress bar on standard error that stays hidden for quick jobs and leaves nothing behind."""
    return tqdm(items, desc=what, leave=False, delay=1, mininterval=1, **options)


class _OneBlasThread(ContextDecorator):
    """After one large matrix product, BLAS's idle threads spin for long enough to halve the speed of a network.

    The limit is the whole process's, so it is lifted only when the last of the threads that want it is done.
    """

    def __init__(self) -> None:
        self.lock, self.users = threading.Lock(), 0

    @cached_property
    def libraries(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limit = self.libraries.limit(limits=1)
            self.users += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def spare_threads() -> int:
    """How many threads the work on one image may use. That is OpenCV's number, so inside `each` it is one."""
    return max(cv2.getNumThreads(), 1)


@cache
def _helpers(_process: int) -> ThreadPoolExecutor:
    """A forked process does not inherit its parent's threads, so each process has its own."""
    return ThreadPoolExecutor()


def at_once(function: Callable[[Any], T], parts: Sequence) -> list[T]:
    """`function` of a few parts of one job, in order. It starts in microseconds, where `each` takes milliseconds."""
    if spare_threads() == 1:
        return [function(part) for part in parts]
    others = [_helpers(os.getpid()).submit(function, part) for part in parts[1:]]
    return [function(parts[0]), *(other.result() for other in others)]


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """While every core has an image of its own, the libraries' inner threads would only get in the way."""
    knobs: list[tuple[Callable[[int], None], int]] = [(cv2.setNumThreads, cv2.getNumThreads())]
    if torch := sys.modules.get("torch"):
        knobs.append((torch.set_num_threads, torch.get_num_threads()))
    try:
        with one_blas_thread:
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
