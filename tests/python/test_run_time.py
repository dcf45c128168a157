"""Forks, threads, Ctrl-C, scarce memory and imports. Most run in a process of their own."""

import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import entrospan as es


def run(code):
    prelude = "import os, sys, numpy as np, entrospan as es\nrng = np.random.default_rng(0)\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def test_a_forked_child_can_use_threads():
    assert (
        run("""
        x = rng.random((50_000, 2))
        length = es.emst(x, workers=2).total_length()
        if (child := os.fork()) == 0:
            os._exit(es.emst(x, workers=2).total_length() != length)
        print(os.waitpid(child, 0)[1])
    """)
        == "0\n"
    )


@pytest.mark.parametrize(
    "call",
    [
        "es.emst(rng.random((400_000, 40)), workers=workers)",
        "es.tree_lengths(rng.random((40, 50_000, 8)), k=100, workers=workers)",
        "es.Detector(es.reference.Uniform(0, 1), 300, false_alarm_rate=1e-5, workers=workers)",
        "es.two_sample_test(*rng.random((2, 9000)), n_resamples=10**9, workers=workers)",
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    """Each call would outlast the timeout, or else finish and print nothing."""
    assert (
        run(f"""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for workers in (1, 2):
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            try:
                {call}
            except KeyboardInterrupt:
                print(es.emst([0, 2]).total_length())
    """)
        == "2.0\n2.0\n"
    )


def test_running_out_of_memory_raises():
    assert (
        run("""
        import resource
        x = rng.random((4_000_000, 2))
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 100 * 2**20, resource.RLIM_INFINITY))
        for call in (es.emst, es.pruning_path, es.renyi_entropy):
            try:
                call(x)
            except MemoryError:
                print(es.emst([0, 2]).total_length())
    """)
        == "2.0\n" * 3
    )


def test_the_gil_is_released():
    x, started, order = np.random.default_rng(0).random((300_000, 5)), threading.Event(), []

    def build():
        started.set()
        es.emst(x, workers=1)
        order.append("tree")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # so this thread runs again only if the other lets go
    try:
        (thread := threading.Thread(target=build)).start()
        started.wait()
        order.append("caller")
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["caller", "tree"]


def test_threads_share_the_estimators_caches():
    samples = [np.random.default_rng(n).gamma(2, size=(n, 3)) for n in (301, 702, 1103)] * 4
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda x: es.renyi_entropy(x).value, samples))
    assert found == [es.renyi_entropy(x).value for x in samples]


def test_importing_is_light():
    assert run("print({'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules))") == "set()\n"


@pytest.mark.parametrize(
    ("hidden", "module", "extra"),
    [("sklearn", "outliers", "sklearn"), ("matplotlib", "plot", "plot")],
)
def test_a_missing_extra_is_named(hidden, module, extra):
    assert f"entrospan[{extra}]" in run(f"""
        sys.modules["{hidden}"] = None
        try:
            import entrospan.{module}
        except ImportError as error:
            print(error)
    """)


def test_a_long_calibration_shows_progress_on_a_terminal():
    assert "calibrating" in run("""
        class Terminal:
            isatty = flush = lambda self: True
            def write(self, text):
                if "%" in text:
                    print(text, flush=True)
                    os._exit(0)
        sys.stderr = Terminal()
        es.Detector(es.reference.Gaussian([0] * 8, 1), 300, false_alarm_rate=1e-5)
    """)
