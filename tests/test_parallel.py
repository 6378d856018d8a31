import math
import operator
import os
import subprocess
import sys
import time

import pytest

from catalog.parallel import Pool, _cores, head_start


def test_results_keep_their_order_over_several_rounds():
    with Pool(2) as pool:
        assert pool.start(math.isqrt, 9)() == 3  # so the worker has started
        for size in (0, 1, 7, 500):
            assert list(pool.map(math.isqrt, range(size))) == [math.isqrt(n) for n in range(size)]


def test_a_small_input_stays_in_this_process():
    with Pool(1) as pool:
        assert set(pool.map(operator.call, [os.getpid] * 50)) == {os.getpid()}
        assert pool.start(operator.call, os.getpid)() == os.getpid()


def test_a_worker_that_never_starts_holds_nothing_up(tmp_path, monkeypatch):
    (tmp_path / "endless.py").write_text("import threading; threading.Event().wait()")
    monkeypatch.syspath_prepend(tmp_path)
    with Pool(2, "endless") as pool:
        assert set(pool.map(operator.call, [os.getpid] * 50)) == {os.getpid()}


def test_a_busy_worker_holds_nothing_up():
    with Pool(2) as pool:
        assert pool.start(math.isqrt, 9)() == 3
        pool.start(time.sleep, 600)
        assert pool.start(math.isqrt, 9, here=operator.neg)() == -9


@pytest.mark.skipif(_cores() < 2, reason="needs two cores")
def test_pools_take_turns_with_a_worker_that_had_a_head_start():
    def worker_of_a_pool():
        with Pool(1) as pool:
            return pool.start(operator.call, os.getpid)()

    with head_start("json"):
        worker = worker_of_a_pool()
        assert worker_of_a_pool() == worker != os.getpid()
        with Pool(1):
            assert worker_of_a_pool() == os.getpid()
    assert worker_of_a_pool() == os.getpid()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


def test_work_goes_on_after_a_shared_worker_dies():
    with head_start("json"):
        with Pool(1) as pool, pytest.raises(ValueError, match="nonnegative"):
            pool.start(math.isqrt, -1)()
        with Pool(1) as pool:
            assert list(pool.map(math.isqrt, range(100))) == [math.isqrt(n) for n in range(100)]
            assert pool.start(math.isqrt, 9)() == 3


def test_an_error_reaches_the_caller():
    with Pool(2) as pool, pytest.raises(ValueError, match="nonnegative"):
        list(pool.map(math.isqrt, [-1, *range(100)]))
    with Pool(2) as pool, pytest.raises(ValueError, match="nonnegative"):
        assert pool.start(math.isqrt, 9)() == 3
        pool.start(math.isqrt, -1)()


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_script_without_a_main_guard_runs_once(tmp_path, method):
    script = tmp_path / "script.py"
    script.write_text(
        f"import multiprocessing, time; multiprocessing.set_start_method({method!r})\n"
        "from catalog.parallel import Pool\n"
        "with Pool(2) as pool: print(len([*pool.map(time.sleep, [0.005] * 40)]))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "40\n"
