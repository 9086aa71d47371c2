import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import termvec as tv
from termvec.runtime.errors import InputError
from termvec.runtime.threads import parallel_append, parallel_map, thread_count
from tests.strategies import zipf_documents


def total_count(seed):
    return tv.Vectorizer("count", dtype="int32").fit_transform(zipf_documents(200, 30, seed)).sum()


def word_count(seed):
    return sum(len(text.split()) for text in zipf_documents(200, 30, seed))


def test_the_thread_count_comes_from_the_block_then_the_environment(monkeypatch):
    monkeypatch.setenv("TERMVEC_THREADS", "7")
    with tv.threads(3):
        assert thread_count() == 3
        assert parallel_map(lambda _: thread_count(), range(2)) == [1, 1]
    assert thread_count() == 7
    monkeypatch.setenv("TERMVEC_THREADS", "many")
    with pytest.raises(InputError, match="TERMVEC_THREADS"):
        thread_count()


def test_parts_are_placed_in_order():
    with tv.threads(4):
        assert parallel_append(lambda size, reserve: reserve(size), [3, 0, 2, 5], start=10) == [10, 13, 13, 15]


def test_a_failing_task_leaves_none_waiting():
    with tv.threads(4), pytest.raises(ZeroDivisionError):
        parallel_append(lambda size, reserve: reserve(1 // size), [1, 0, 1, 1, 1])


def test_ctrl_c_stops_the_work():
    started = []

    def task(number):
        started.append(number)
        if number == 5:
            os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait(0.001)

    with tv.threads(2), pytest.raises(KeyboardInterrupt):
        parallel_map(task, range(20_000))
    assert len(started) < 10_000


def test_calls_from_several_threads(small_batches):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total_count, range(8))) == list(map(word_count, range(8)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forking_after_use(small_batches):
    assert total_count(0) == word_count(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(total_count, [1]).get(timeout=120) == word_count(1)
