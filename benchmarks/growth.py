"""Every learner at its defaults on awkward tables: CPU seconds, with one thread."""

import multiprocessing
import signal
import time
import warnings

from threadpoolctl import threadpool_limits

import rulelab
from benchmarks.tables import noisy, one_in_a_hundred
from rulelab.data import memo
from rulelab.learners.registry import LEARNERS

# The slowest come last, so that a part that runs out of time loses the least.
NAMES = dict(sorted(LEARNERS.items(), key=lambda named: "svm" in named[0]))
# A fit is repeated while it is this quick, and its best time counts.
REPEAT_SECONDS, MOST_REPEATS = 0.3, 3


def growth():
    tables = [make(rows) for make in (noisy, one_in_a_hundred) for rows in (5_000, 50_000)]
    rows = []
    for name, *found in _measured(162, 40, *tables):
        for classes, (small, _), (large, answer) in (3, *found[:2]), (2, *found[2:]):
            ratio = _ratio(small, large)
            rows.append([name, classes, _shown(small), _shown(large), ratio, answer])
    return rows, ["", "Classes", "5,000 rows s", "50,000 rows s", "Growth", "At 50,000"]


def many_classes():
    tables, rows = [noisy(10_000, classes) for classes in (10, 100)], []
    for name, (few, _), (many, answer) in _measured(200, 30, *tables):
        rows.append([name, _shown(few), _shown(many), _ratio(few, many), answer])
    return rows, ["", "10 classes s", "100 classes s", "Growth", "At 100"]


def _measured(part_seconds, fit_seconds, *tables):
    """Each learner's name, and its (seconds, answer) on each table. The part stops on time,
    not counting what it takes to load or compile kernels."""
    end, warm_up = time.monotonic() + part_seconds, noisy(300)
    for name, learner in NAMES.items():
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            compiling = time.monotonic()
            _fit(learner, *warm_up)
            end += time.monotonic() - compiling
            found = [
                _capped(learner, table, min(fit_seconds, end - time.monotonic()))
                for table in tables
            ]
        yield name, *found


def _capped(learner, table, seconds):
    """In a child process, as only a signal's default action can stop any compiled code."""
    if (cap := int(seconds)) < 1:
        return None, "not run: the part's time was up"
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()

    def best_fit():
        signal.setitimer(signal.ITIMER_PROF, cap)
        fits = []
        while sum(took for took, _ in fits) < REPEAT_SECONDS and len(fits) < MOST_REPEATS:
            fits.append(_fit(learner, *table))
        results.put(min(fits))

    child = context.Process(target=best_fit)
    child.start()
    child.join()
    if child.exitcode == -signal.SIGPROF:
        return None, f"stopped after {cap} s"
    return (None, "failed") if child.exitcode else results.get()


def _fit(learner, X, y):
    memo.forget()  # or a repeat would reuse the last one's work
    start = time.process_time()
    model = getattr(rulelab, learner)().fit(X, y)
    answer = f"{len(model.rules_)} rules" if hasattr(model, "rules_") else "no rules"
    return time.process_time() - start, answer


def _ratio(small, large):
    return f"{large / small:.1f}x" if small and large else ""


def _shown(seconds):
    return "" if seconds is None else f"{seconds:.2f}"
