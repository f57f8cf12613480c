"""Cells on a Dask cluster. Each Dask thread drives a worker process of ours, as a local run does,
so that time limits and crashes are handled alike."""

import multiprocessing
import pickle
import threading
import uuid
import warnings
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from rulelab.errors import InputError, warn
from rulelab.experiments.algorithm import Algorithm
from rulelab.experiments.cell import Batch, Cell, Outcome
from rulelab.experiments.workers import Worker, wait_for

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 10

# On a Dask worker: our processes between two tasks, by run.
_idle: dict[Worker, tuple[str, threading.Timer]] = {}
_lock = threading.Lock()


def run_on_cluster(
    batches: list[Batch], scheduler: str, time_limit: float | None
) -> Generator[tuple[Cell, Outcome], None, None]:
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
        if not client.nthreads():
            warn(f"the scheduler at {scheduler} has no workers yet. Waiting for some")
        tasks = _submit(client, batches, run, time_limit)
        try:
            for task in distributed.as_completed(tasks, loop=client.loop):
                batch = tasks.pop(task)
                try:
                    outcomes = task.result()
                except distributed.KilledWorker:
                    outcomes = ["every Dask worker that tried its fold died"] * len(batch.cells)
                except InputError:
                    raise
                except Exception as error:
                    raise InputError(
                        f"the cluster at {scheduler} failed ({type(error).__name__}: {error}). "
                        "The scheduler and its workers must be up, with this rulelab installed. "
                        "Finished cells are kept"
                    ) from error
                yield from zip(batch.cells, outcomes, strict=True)
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.cancel(list(tasks))
                    client.run(_retire_run, run, on_error="ignore")


def _submit(
    client: Any, batches: list[Batch], run: str, time_limit: float | None
) -> dict[Any, Batch]:
    datasets = dict.fromkeys(batch.dataset for batch in batches)
    algorithms = {c.algorithm.name: c.algorithm for batch in batches for c in batch.cells}
    codes = [(algorithm, algorithm.code_version()) for algorithm in algorithms.values()]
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
        key = f"rulelab-fold-{run}-{number}"
        data = datasets[batch.dataset]
        tasks[client.submit(_run_batch, data, work, run, time_limit, key=key)] = batch
    return tasks


def _run_batch(dataset: Any, work: bytes, run: str, time_limit: float | None) -> list[Outcome]:
    import distributed

    fold, cells, codes = pickle.loads(work)
    batch = Batch(dataset, fold, cells)
    host = distributed.get_worker()
    task = host.state.tasks[host.get_current_task()]
    worker = _idle_worker(run) or _new_worker(codes, time_limit)
    outcomes = []
    for cell in cells:
        worker.begin(cell, batch)
        while not (ended := worker.poll()):
            if task.state == "cancelled":  # the run was interrupted or killed
                worker.stop()
                raise distributed.Reschedule
            wait_for([worker])
        outcomes.append(ended[1])
    # The timer is for a run that is killed before it can retire its workers.
    timer = threading.Timer(_IDLE_SECONDS, _retire_run, [run, worker])
    timer.daemon = True
    with _lock:
        _idle[worker] = run, timer
        timer.start()
    return outcomes


def _new_worker(codes: list[tuple[Algorithm, str]], time_limit: float | None) -> Worker:
    with _lock:
        for algorithm, code in codes:
            if algorithm.code_version() != code:
                raise InputError(
                    f"a Dask worker has other code or library versions for {algorithm.name} than "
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
