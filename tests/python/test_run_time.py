"""Forks, threads, Ctrl-C, scarce memory and imports. Most run in a process of their own."""

import gc
import os
import pickle
import platform
import subprocess
import sys
import textwrap
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import entrospan as es
from entrospan import _cache

PRELUDE = """
import os, signal, sys, threading, time, numpy as np, entrospan as es
rng = np.random.default_rng(0)
signal.signal(signal.SIGINT, signal.default_int_handler)
def signal_soon(delay):
    threading.Timer(delay, signal.raise_signal, [signal.SIGINT]).start()
"""

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="the system has no fork")


def run(code, before=""):
    command = [sys.executable, "-c", before + PRELUDE + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


@needs_fork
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
        for workers in (1, 2):
            signal_soon(0.5)
            try:
                {call}
            except KeyboardInterrupt:
                print(es.emst([0, 2]).total_length())
    """)
        == "2.0\n2.0\n"
    )


ENDLESS = """
def is_stopped():
    signal_soon(0.2)
    try:
        es.two_sample_test(*rng.random((2, 9000)), n_resamples=10**9)
    except KeyboardInterrupt:
        return True
"""


def test_ctrl_c_works_whichever_thread_imported_us():
    importer = """
import threading
(thread := threading.Thread(target=__import__, args=["entrospan"])).start()
thread.join()
"""
    assert run(ENDLESS + "print(is_stopped())", before=importer) == "True\n"


@needs_fork
def test_ctrl_c_works_in_a_child_that_another_thread_forked():
    forker = """
def fork():
    if (child := os.fork()) == 0:
        os._exit(7 if is_stopped() else 1)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
threading.Thread(target=fork).start()
"""
    assert run(ENDLESS + forker) == "7\n"


@pytest.mark.parametrize(
    "call",
    [
        "detector.update(x)",
        "es.emst(x)",
        "es.emst(rng.random((100_000, 20)))",
        "es.Detector(x, 16, false_alarm_rate=1e-4)",
    ],
)
def test_a_daemon_thread_may_be_at_work_when_python_exits(call):
    """The slow finaliser keeps the process alive until the thread asks for the GIL."""
    assert (
        run(f"""
        x, detector = rng.normal(size=(5000, 2)), es.Detector(es.reference.Gaussian([0, 0], 1), 64)
        class Lingering:
            def __del__(self, clock=time.monotonic, write=os.write):
                end = clock() + 0.3
                while clock() < end:
                    pass
                write(1, b"done")
        sys.lingering = Lingering()
        def work():
            while True:
                {call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """)
        == "done"
    )


@pytest.mark.parametrize("reference", ["Gaussian([0, 0], 1)", "Uniform(-9, [9, 9])"])
def test_a_signal_handler_can_save_a_detector_but_not_move_its_stream(reference):
    assert run(f"""
        import pickle
        detector = es.Detector(es.reference.{reference}, 256, step=1)
        x = rng.normal(size=(5_000_000, 2))
        detector.update(x[:300])
        def save_and_stop(*_):
            global saved
            saved = pickle.dumps(detector)
            detector.update(x[:1])
        signal.signal(signal.SIGINT, save_and_stop)
        signal_soon(0.2)
        try:
            detector.update(x)
        except RuntimeError as error:
            print("during an update" in str(error))
        found, expected = pickle.loads(saved).update(x[300:302]), detector.update(x[300:302])
        print(*found.stop, *found.pvalue == expected.pvalue)
    """).split() == ["True", "301", "302", "True", "True"]


def test_every_pickle_protocol_works_or_raises():
    assert run("""
        import pickle
        from entrospan.outliers import KMSTOutlierDetector
        x = rng.normal(size=(400, 2))
        detector = es.Detector(es.reference.Gaussian([0, 0], 1), 32)
        outliers = KMSTOutlierDetector(novelty=True).fit(x)
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            first, second = pickle.loads(pickle.dumps((detector, outliers), protocol))
            assert (first.update(x[:32]).pvalue == detector.score(x[None, :32]).pvalue).all()
            assert (second.score_samples(x) == outliers.score_samples(x)).all()
            try:
                pickle.dumps(vars(detector), protocol)
            except TypeError:
                print(protocol)
    """).split() == list(map(str, range(pickle.HIGHEST_PROTOCOL + 1)))


@pytest.mark.skipif(
    (platform.libc_ver()[0], platform.machine()) != ("glibc", "x86_64"),
    reason="sets the mode through glibc's fenv_t",
)
def test_flushing_subnormals_changes_no_answer():
    assert run("""
        import ctypes
        from scipy import stats
        x = rng.normal(size=(2000, 2))
        tiny, zeros = x * 1e-310, x * (rng.random(x.shape) < 0.7)
        gapped = es.reference.as_reference(stats.rv_histogram(([1, 0, 3], [-1.0, 0, 1, 2])))
        def answers():
            yield es.emst(tiny).lengths
            yield es.Detector(zeros, 20).update(zeros).pvalue
            yield gapped.normal_scores([0, 0.5, 1])
        expected = [each.tobytes() for each in answers()]
        libm, mode = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
        libm.fegetenv(mode)
        mode[7] |= 0x8040
        libm.fesetenv(mode)
        print([each.tobytes() for each in answers()] == expected, (tiny * 1).any())
    """).split() == ["True", "False"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_running_out_of_memory_raises():
    assert (
        run("""
        import psutil, resource
        x = rng.random((4_000_000, 2))
        used = psutil.Process().memory_info().vms
        resource.setrlimit(resource.RLIMIT_AS, (used + 100 * 2**20, resource.RLIM_INFINITY))
        for call in (es.emst, es.pruning_path, es.renyi_entropy):
            try:
                call(x)
            except MemoryError:
                print(es.emst([0, 2]).total_length())
    """)
        == "2.0\n" * 3
    )


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_simulations_are_kept_within_a_budget_of_bytes(method, monkeypatch):
    rng, budget = np.random.default_rng(0), 2**20
    monkeypatch.setattr(_cache, "BUDGET", budget)
    _cache.clear()
    tracemalloc.start()
    try:
        for n in (300, 900, 2700, 70_000, 90_000):
            es.renyi_entropy(rng.normal(size=(n, 2)), method=method)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 1.5 * budget


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    simulated = []

    def simulate(size, workers):
        simulated.append(size)
        return np.zeros(size, dtype=np.uint8)

    monkeypatch.setattr(_cache, "BUDGET", 100)
    _cache.clear()
    for workers, size in enumerate([40, 41, 40, 101, 42, 40, 41, 101]):
        assert len(_cache.remembered(simulate, size, workers=workers)) == size
    assert simulated == [40, 41, 101, 42, 41, 101]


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


@pytest.mark.parametrize("reference", ["Gaussian([0, 0], 1)", "StudentT([0, 0], 1, 9)"])
@pytest.mark.parametrize("size", [1, 64, 3000])
def test_ctrl_c_at_any_moment_leaves_the_stream_as_it_was(reference, size):
    """A profile hook stands in for the signal, at each call and return in turn."""
    output = run(f"""
        import itertools
        detector = es.Detector(es.reference.{reference}, 64, workers=1)
        x = rng.normal(size=(4000, 2))
        expected = detector.score(x[None, :64]).pvalue[0]
        def strike(frame, event, _):
            is_handed_over = event == "return" and frame.f_code.co_name == "update"
            if frame.f_code.co_name in ("update", "_update") and not is_handed_over:
                if next(events) == moment:
                    raise KeyboardInterrupt
        for moment in itertools.count():
            detector.reset()
            detector.update(x[:10])
            events = itertools.count()
            try:
                sys.setprofile(strike)
                detector.update(x[100 : 100 + {size}])
                break
            except KeyboardInterrupt:
                pass
            finally:
                sys.setprofile(None)
            found = detector.update(x[10:64])
            assert (found.stop[0], found.pvalue[0]) == (64, expected)
        print(moment)
    """)
    assert int(output) > 3
