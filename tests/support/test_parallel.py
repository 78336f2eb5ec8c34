import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from skinrepro import segment
from skinrepro.methods import segmenter
from skinrepro.support import parallel
from skinrepro.support.parallel import at_once, blas_libraries, each, one_blas_thread


def blas_threads():
    return {library["num_threads"] for library in blas_libraries().info()}


def test_blas_gets_its_threads_back_when_the_last_user_leaves():
    with threadpool_limits(2, "blas"):
        usual = blas_threads()
        one_blas_thread.__enter__()
        one_blas_thread.__enter__()
        one_blas_thread.__exit__()
        assert blas_threads() <= {1}
        one_blas_thread.__exit__()
        assert blas_threads() == usual


def test_the_default_method_works_in_other_processes(drawn):
    with joblib.parallel_config(backend="loky"):
        outlines = each(segmenter(), [drawn.image] * 2, "")
    assert np.allclose(outlines[1].level, segmenter()(drawn.image).level, atol=0.02)


def test_many_threads_may_segment_at_once(drawn):
    images = [drawn.image, drawn.image.transpose(1, 0, 2), drawn.image[:, 40:-40]] * 3
    with ThreadPoolExecutor(4) as pool:
        masks = list(pool.map(segment, images))
    assert all(np.array_equal(mask, segment(image)) for mask, image in zip(masks, images, strict=True))


def test_at_once_keeps_the_order_and_raises_a_helpers_error():
    assert at_once(abs, range(-3, 0)) == [3, 2, 1]
    with pytest.raises(ZeroDivisionError):
        at_once(lambda n: 1 / n, [1, 0])


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_at_once_works_after_a_fork():
    at_once(abs, [1, 2])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(at_once, (abs, [-1, -2])).get(30) == [1, 2]


@pytest.mark.parametrize(("session", "stream"), [({"JPY_SESSION_NAME": "02.ipynb"}, "stdout"), ({}, "stderr")])
def test_a_progress_bar_keeps_out_of_jupyterlabs_pink_box(monkeypatch, session, stream):
    monkeypatch.setattr(parallel, "in_notebook", lambda: True)
    monkeypatch.setattr(parallel.os, "environ", session)
    monkeypatch.setattr(parallel, "tqdm", lambda items, file, **options: file)
    assert parallel.progress([], "scoring") is getattr(sys, stream)
