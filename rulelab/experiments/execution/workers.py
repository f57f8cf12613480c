"""Processes that run cells, can be killed at any moment, and never outlive their parent.

The pools of pebble and loky leave a busy worker running when the parent is killed, and pebble's
time limit spares the processes that a plug-in started.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rulelab.data.folds import Fold
from rulelab.data.survival import Survival
from rulelab.data.target import Number
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.experiments.execution.cell import Batch, Cell, Outcome, Outcomes, Result
from rulelab.experiments.execution.compute import measured_again, run_cell
from rulelab.experiments.plugins.algorithm import Algorithm, defaults_of
from rulelab.experiments.plugins.failures import cause
from rulelab.experiments.plugins.forking import start_method
from rulelab.experiments.plugins.importing import Source, local_sources

_THREAD_SETTINGS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR")
_LOOK_SECONDS = 1.0
_SURVIVED = 113  # not 0, with which a plug-in may exit too
_warm: set[tuple[type, str]] = set()
_importable: set[tuple[str, Any]] = set()


def run_locally(
    batches: list[Batch],
    jobs: int,
    time_limit: float | None,
    stored: Callable[[str], Result] | None = None,
) -> Outcomes:
    """Each cell's outcome as it ends. A worker keeps to one fold until no fresh fold is left.

    If the cells are `stored`, they are only given the scores that they lack.
    """
    waiting = deque((batch, deque(batch.cells)) for batch in batches)
    for batch in () if stored else batches:
        for cell in batch.cells:
            _warm_up_once(cell.algorithm)
    jobs = min(jobs, sum(len(batch.cells) for batch in batches))
    workers = [Worker(start_method(), time_limit) for _ in range(jobs)]
    shares: dict[Worker, tuple[Batch, deque[Cell]]] = {}
    running: dict[Worker, Cell] = {}

    def keep_busy(worker: Worker) -> None:
        if worker not in shares or not shares[worker][1]:
            shares[worker] = (
                waiting.popleft() if waiting else max(shares.values(), key=lambda s: len(s[1]))
            )
        batch, cells = shares[worker]
        if cells:
            cell = running[worker] = cells.popleft()
            worker.begin(cell, batch, stored(cell.key) if stored else None)

    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            keep_busy(worker)
        while running:
            wait_for(running)
            for worker in list(running):
                if (outcome := worker.poll()) is not None:
                    cell = running.pop(worker)
                    keep_busy(worker)
                    yield cell, outcome
    finally:
        for worker in workers:
            worker.stop()


class Worker:
    """One process, started anew after a cell kills it or runs out of time."""

    def __init__(self, method: str, time_limit: float | None) -> None:
        self._context: Any = multiprocessing.get_context(method)
        self._time_limit = time_limit or float("inf")
        self._process: Any = None
        self.deadline = float("inf")

    def start(self) -> None:
        self.connection, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(theirs,))
        process.start()
        theirs.close()
        self._process = process
        self._content: object = None  # of the task that it has

    def begin(self, cell: Cell, batch: Batch, stored: Result | None = None) -> None:
        if self._process is None or not self._process.is_alive():
            self.stop()
            self.start()
        self.deadline = float("inf")
        content = batch.task.fingerprint, batch.task.target.positive_text
        is_new, self._content = content != self._content, content
        with suppress(ConnectionError):  # `poll` reports the death
            self.connection.send((cell, batch.task if is_new else None, batch.fold, stored))

    def stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        status = _killed(process)
        self.connection.close()
        return status

    def poll(self) -> Outcome | None:
        """The outcome of the cell that it began, once there is one."""
        is_alive = self._process.is_alive()
        try:
            while self.connection.poll():
                if (outcome := self.connection.recv()) is not None:
                    return outcome
                self.deadline = time.monotonic() + self._time_limit
        except (EOFError, OSError):
            self._process.join(_LOOK_SECONDS)  # let it end by itself, to learn how
            is_alive = False
        if not is_alive:
            return f"the worker process crashed ({_ending(self.stop() or 0)})"
        if time.monotonic() >= self.deadline:
            self.stop()
            return f"passed the time_limit of {self._time_limit:g} s"
        return None


def wait_for(workers: Iterable[Worker]) -> None:
    """Sleep until one of the workers may have news."""
    deadlines = {worker.connection: worker.deadline for worker in workers}
    wait(deadlines, max(0, min(min(deadlines.values()) - time.monotonic(), _LOOK_SECONDS)))


def checked_sources(name: str, folder: Path) -> tuple[Source, ...]:
    """A plug-in's files in `folder`. It is imported in a process of its own first: a crash in this
    one could not be reported."""
    module, sources = name.rpartition(".")[0], local_sources(name, folder)
    if (not sources and module in sys.modules) or (name, sources) in _importable:
        return sources
    context: Any = multiprocessing.get_context(start_method())
    process = context.Process(
        target=_import_unheard, args=(Algorithm(name, name, sources=sources),)
    )
    process.start()
    try:
        while process.is_alive():  # a process that it starts may hold the sentinel open
            process.join(0.01)
    finally:
        status = _killed(process)
    if status != _SURVIVED:
        raise InputError(
            f"cannot import {name}: it ends the process ({_ending(status)}). "
            f"To see where, run `python -X faulthandler -c 'import {module}'`"
        )
    _importable.add((name, sources))
    return sources


def _import_unheard(algorithm: Algorithm) -> None:
    _die_with_parent()
    with Path(os.devnull).open("w") as nowhere, suppress(Exception):  # the parent's import tells
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
        algorithm.packages()
    os._exit(_SURVIVED)


def _killed(process: Any) -> int:
    """Kill the process and any that it started, and give its exit code."""
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):  # the group is empty or not made
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()
    return process.exitcode


def _ending(code: int) -> str:
    if code >= 0:
        return f"exit status {code}"
    advice = ", perhaps for want of memory" if -code == signal.SIGKILL else ""
    return f"signal {-code}: {signal.strsignal(-code)}{advice}"


def _warm_up_once(algorithm: Algorithm) -> None:
    """Fit a built-in learner on a tiny table, so that no cell's time goes on compiling."""
    if not algorithm.is_built_in or (key := (algorithm.learner_class(), algorithm.label)) in _warm:
        return
    _warm.add(key)
    rows = np.arange(48)
    X = pd.DataFrame({"a": rows % 12, "b": rows % 5, "c": pd.Categorical(rows % 3)})
    is_high = (X["a"] > 3) & (X["b"] > 0)
    outcomes = {Number: 100.0 * is_high + rows, Survival: np.c_[rows % 7 > 0, rows + 100 * is_high]}
    target = algorithm.kind.of(outcomes.get(algorithm.kind, np.where(is_high, "yes", "no")))
    params = algorithm.params | algorithm.candidates()[0]
    params = {name: value for name, value in params.items() if name not in ("positive", "at")}
    settings = [params]
    if "search" in defaults_of(algorithm.learner_class()):
        settings.append(params | {"search": "bound"})  # which `auto` turns to on large tables
    for setting in settings:
        cell = Cell("", replace(algorithm, params=setting, tune=None))
        with suppress(Exception):  # a real fault shows in the cells, with its cause
            run_cell(cell, Task(X, target, rows), Fold(0, 0, rows, rows))


def _serve(connection: Connection) -> None:
    """The worker's life. It sends None when a cell's clock starts, and then the outcome."""
    _die_with_parent()
    os.dup2(2, 1)  # stdout is for results, whatever a plug-in prints
    sys.stdout = sys.stderr
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREAD_SETTINGS})
    threadpool_limits(1)
    task: Any = None
    with suppress(EOFError, ConnectionError):
        while True:
            cell, sent, fold, stored = connection.recv()
            task = sent or task
            outcome: Outcome
            try:
                _get_ready(cell, is_fitted=stored is not None)
                connection.send(None)
                work = cell, task, fold
                outcome = measured_again(*work, stored) if stored else run_cell(*work)
            except (Exception, SystemExit) as error:
                outcome = cause(error, cell.algorithm.sources)
            connection.send(outcome)


def _get_ready(cell: Cell, is_fitted: bool) -> None:
    """Import and compile, which is no part of the time limit."""
    if is_fitted:
        for metric in cell.metrics:
            if metric.is_imported:
                metric.function()
        return
    for name in cell.algorithm.class_names():
        cell.algorithm.class_named(name)
    cell.algorithm.build(**cell.algorithm.candidates()[0])  # the first may start a runtime
    _warm_up_once(cell.algorithm)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    if os.name != "posix":

        def end_after_parent() -> None:
            parent.join()
            os._exit(1)

        signal.signal(signal.SIGINT, signal.SIG_IGN)
        threading.Thread(target=end_after_parent, daemon=True).start()
        return
    # A compiled kernel holds the interpreter, so the watching is left to another process. Its
    # input ends when the parent does; it then kills this group, with all that a plug-in started.
    os.setsid()
    watch = f"read _; kill -s KILL -- -{os.getpid()}"
    subprocess.Popen(["/bin/sh", "-c", watch], stdin=parent.sentinel)
