"""Cells on a Dask cluster. Each Dask thread drives a worker process of ours, as a local run does,
so that time limits and crashes are handled alike."""

import multiprocessing
import pickle
import queue
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rulelab.errors import InputError, warn
from rulelab.experiments.execution.cell import Batch, Outcome, Outcomes
from rulelab.experiments.execution.workers import Worker, wait_for
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.experiments.plugins.metric import Metric
from rulelab.limits import WORKER_WAIT

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 10
_LOOK_SECONDS = 1

# On a Dask worker: our processes between two tasks, by run.
_idle: dict[Worker, tuple[str, threading.Timer]] = {}
_lock = threading.Lock()


def run_on_cluster(batches: list[Batch], scheduler: str, time_limit: float | None) -> Outcomes:
    """Each cell's outcome, a fold at a time."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install rulelab with its `dask` extra") from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {scheduler} ({error}). "
            "Give --scheduler the address that `dask scheduler` prints"
        ) from error
    run = uuid.uuid4().hex
    with client:
        tasks = _submit(client, batches, run, time_limit)
        try:
            for task in _as_they_end(client, list(tasks)):
                batch = tasks.pop(task)
                try:
                    outcomes = task.result()
                except distributed.KilledWorker:
                    outcomes = ["every Dask worker that tried its fold died"] * len(batch.cells)
                yield from zip(batch.cells, outcomes, strict=True)
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"the cluster at {scheduler} failed ({type(error).__name__}: {error}). "
                "The scheduler and its workers must be up, with this rulelab installed. "
                "Finished cells are kept"
            ) from error
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.cancel(list(tasks))
                    client.run(_retire_run, run, on_error="ignore")


def _as_they_end(client: Any, tasks: list[Any]) -> Iterator[Any]:
    """Dask itself would wait for ever on a scheduler that has lost its workers."""
    ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for task in tasks:
        task.add_done_callback(ended.put)
    left, patience = len(tasks), WORKER_WAIT.value
    deadline = None  # while there are no workers
    if not client.nthreads():
        warn("the scheduler has no workers yet. Waiting for some")
        deadline = float("inf")  # a batch queue may take hours to start the first
    while left:
        try:
            task = ended.get(timeout=_LOOK_SECONDS)
        except queue.Empty:
            if client.nthreads():
                deadline = None
            elif deadline is None:
                warn(f"every Dask worker has gone. Waiting {patience:,} s for another")
                deadline = time.monotonic() + patience
            elif time.monotonic() > deadline:
                advice = "Finished cells are kept: start workers and run again to do the rest"
                raise WORKER_WAIT.error("the wait for a Dask worker", advice) from None
        else:
            left, deadline = left - 1, None
            yield task


def _submit(
    client: Any, batches: list[Batch], run: str, time_limit: float | None
) -> dict[Any, Batch]:
    datasets = dict.fromkeys(batch.task for batch in batches)
    algorithms = {c.algorithm.label: c.algorithm for batch in batches for c in batch.cells}
    tuned_by = {cell.tuned_by for batch in batches for cell in batch.cells}
    parts: list[Algorithm | Metric] = [*algorithms.values(), *filter(None, tuned_by)]
    codes = [(part, part.code_version()) for part in parts]
    # A task, not a scatter: the scheduler keeps a copy, so no data dies with a worker.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        for number, dataset in enumerate(datasets):
            key = f"rulelab-data-{run}-{number}"
            datasets[dataset] = client.submit(pickle.loads, pickle.dumps(dataset), key=key)
    tasks = {}
    for number, batch in enumerate(batches):
        # Pickled here, so that Dask does not look inside the parameters for tasks.
        work = pickle.dumps((batch.fold, batch.cells, codes))
        data, key = datasets[batch.task], f"rulelab-fold-{run}-{number}"
        tasks[client.submit(_run_batch, data, work, run, time_limit, key=key)] = batch
    return tasks


def _is_wanted() -> bool:
    """Dask cannot stop a running task, but its scheduler forgets one whose run has ended."""
    import distributed

    worker = distributed.get_worker()
    here, key = worker.address, worker.get_current_task()
    with suppress(OSError, KeyError):  # the scheduler has gone, or has given this worker up
        return key in distributed.get_client().processing([here])[here]
    return False


def _run_batch(dataset: Any, work: bytes, run: str, time_limit: float | None) -> list[Outcome]:
    import distributed

    fold, cells, codes = pickle.loads(work)
    batch = Batch(dataset, fold, cells)
    worker = _idle_worker(run) or _new_worker(codes, time_limit)
    outcomes, looked = [], time.monotonic()
    for cell in cells:
        worker.begin(cell, batch)
        while (outcome := worker.poll()) is None:
            if time.monotonic() - looked > _LOOK_SECONDS:
                looked = time.monotonic()
                if not _is_wanted():
                    worker.stop()
                    raise distributed.Reschedule
            wait_for([worker])
        outcomes.append(outcome)
    # The timer is for a run that is killed before it can retire its workers.
    timer = threading.Timer(_IDLE_SECONDS, _retire_run, [run, worker])
    timer.daemon = True
    with _lock:
        _idle[worker] = run, timer
        timer.start()
    return outcomes


def _new_worker(codes: list[tuple[Any, str]], time_limit: float | None) -> Worker:
    with _lock:
        for part, code in codes:
            if part.code_version() != code:
                raise InputError(
                    f"a Dask worker has other code or library versions for {part.name} than "
                    "this machine. Install the same versions everywhere, and restart the workers"
                )
    # Dask marks its workers as daemons, which may have no children lest those be orphaned.
    # Ours end with their parent.
    multiprocessing.current_process().daemon = False
    return Worker("spawn", time_limit)


def _idle_worker(run: str, only: Worker | None = None) -> Worker | None:
    with _lock:
        for worker, (its_run, timer) in _idle.items():
            if its_run == run and only in (None, worker):
                timer.cancel()
                del _idle[worker]
                return worker
    return None


def _retire_run(run: str, only: Worker | None = None) -> None:
    while worker := _idle_worker(run, only):
        worker.stop()
