"""Per-image work on every core, or on a cluster, through joblib; and threads within one image."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager
from functools import cache
from typing import Any

import cv2
import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from skinrepro.support.notebook import in_notebook

_AHEAD = 4  # items queued for each thread, so that one slow item does not leave the others idle


def progress[Item](items: Iterable[Item], what: str, **options: Any) -> Iterable[Item]:
    """A progress bar that stays hidden for quick jobs and leaves nothing behind.

    It goes to standard error, except in JupyterLab, which would keep an empty pink box where the bar had been.
    """
    in_lab = in_notebook() and "JPY_SESSION_NAME" in os.environ  # Jupyter's server sets this, and papermill does not
    stream = sys.stdout if in_lab else sys.stderr
    return tqdm(items, desc=what, file=stream, leave=False, delay=1, mininterval=1, **options)


class SharedSetting(ContextDecorator):
    """A setting of the whole process that several threads may want at once.

    Saving and restoring it in each thread would go wrong: the last to leave would restore what the first had set.
    So it is applied when the first user enters, and undone when the last one leaves.
    """

    def __init__(self, apply: Callable[[], AbstractContextManager]) -> None:
        self._apply = apply
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._undo.enter_context(self._apply())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._undo.close()


@cache
def blas_libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


# After one large matrix product, BLAS's idle threads spin for long enough to halve the speed of a network.
one_blas_thread = SharedSetting(lambda: blas_libraries().limit(limits=1))


@contextmanager
def _without_inner_threads() -> Iterator[None]:
    """While every core has an image of its own, the libraries' inner threads would only get in the way."""
    with one_blas_thread, ExitStack() as undo:
        undo.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        if "torch" in sys.modules:
            torch = sys.modules["torch"]
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


_one_thread_each = SharedSetting(_without_inner_threads)


def spare_threads() -> int:
    """How many threads the work on one image may use. That is OpenCV's number, so inside `each` it is one."""
    return max(cv2.getNumThreads(), 1)


@cache
def _helpers(_process: int) -> ThreadPoolExecutor:
    """A forked process does not inherit its parent's threads, so each process has its own."""
    return ThreadPoolExecutor()


def at_once[Result](function: Callable[[Any], Result], parts: Sequence) -> list[Result]:
    """`function` of a few parts of one job, in order. It starts in microseconds, where `each` takes milliseconds."""
    if spare_threads() == 1:
        return [function(part) for part in parts]
    others = [_helpers(os.getpid()).submit(function, part) for part in parts[1:]]
    first = function(parts[0])
    return [first, *(other.result() for other in others)]


def each[Result](function: Callable[[Any], Result], items: Sequence, what: str) -> list[Result]:
    """`function` of every item, in order. `joblib.parallel_config(backend="dask")` moves it to a cluster.

    By default it uses threads: OpenCV, torch and our compiled loops all release the interpreter's lock.

    Args:
        function: The work on one item.
        items: Images, samples or pairs.
        what: The label of the progress bar.
    """
    if len(items) < 2:
        return [function(item) for item in items]
    with _one_thread_each:
        pool = joblib.Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        results = pool(joblib.delayed(function)(item) for item in items)
        return list(progress(results, what, total=len(items)))


def each_finished[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], what: str
) -> Iterator[tuple[Item, Result]]:
    """Yield (item, result) in order, as soon as each is finished, so that the caller can store it at once.

    After Ctrl-C no further item is started. Those under way are finished and yielded, and then the interrupt is
    raised. joblib would abandon their threads, and a thread that is still inside torch aborts the exiting process.
    """
    if len(items) < 2:
        yield from ((item, function(item)) for item in items)
        return

    workers = joblib.cpu_count()
    begun: deque[tuple[Item, Future[Result]]] = deque()

    def oldest() -> tuple[Item, Result]:
        item, future = begun[0]
        result = future.result()  # an interrupt during this wait leaves the item in the queue
        begun.popleft()
        return item, result

    with _one_thread_each, ThreadPoolExecutor(workers) as pool:
        try:
            for item in progress(items, what):
                begun.append((item, pool.submit(function, item)))
                if len(begun) > _AHEAD * workers:
                    yield oldest()
            while begun:
                yield oldest()
        except KeyboardInterrupt:
            pool.shutdown(cancel_futures=True)
            yield from ((item, future.result()) for item, future in begun if not future.cancelled())
            raise
        finally:
            pool.shutdown(cancel_futures=True)
