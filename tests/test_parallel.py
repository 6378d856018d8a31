import math
import operator
import os
import subprocess
import sys

import pytest

from catalog.parallel import Pool, parallel_map


def test_results_keep_their_order_over_several_rounds():
    with Pool(2) as pool:
        for size in (0, 1, 7, 500):
            assert pool.map(math.isqrt, range(size)) == [math.isqrt(n) for n in range(size)]


def test_a_small_input_stays_in_this_process():
    assert set(parallel_map(operator.call, [os.getpid] * 50)) == {os.getpid()}


def test_an_error_reaches_the_caller():
    with pytest.raises(ValueError, match="nonnegative"):
        parallel_map(math.isqrt, [-1, *range(100)], items_per_process=1)


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_a_script_without_a_main_guard_runs_once(tmp_path, method):
    script = tmp_path / "script.py"
    script.write_text(
        f"import multiprocessing, time; multiprocessing.set_start_method({method!r})\n"
        "from catalog.parallel import parallel_map\n"
        "print(len(parallel_map(time.sleep, [0.005] * 40, items_per_process=1)))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "40\n"
