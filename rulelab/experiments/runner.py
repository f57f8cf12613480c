"""Run what a plan still lacks, and write the result folder."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from joblib import cpu_count

from rulelab.comparison.study import PAPERS_TESTING, USUAL_TESTING
from rulelab.errors import InputError, listing, warn
from rulelab.experiments.config import Config
from rulelab.experiments.execution.cell import Outcomes
from rulelab.experiments.execution.cluster import run_on_cluster
from rulelab.experiments.execution.plan import Folders, Plan, plan_experiment
from rulelab.experiments.execution.workers import run_locally
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.results import REPEAT, REPORT, RULES, TABLES, TUNING
from rulelab.experiments.results.manifest import Manifest, Timings
from rulelab.experiments.results.record import file_names, record
from rulelab.experiments.results.store import Store, open_store

Progress = Callable[[int, int], None]

_OPENING_LENGTH = 30
_MOST_ALIKE = 3


def run_experiment(
    config: Config,
    folder: str | Path,
    *,
    datasets: Iterable[str] = (),
    data_dirs: Folders = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Progress = lambda done, total: None,
    measuring: Progress = lambda done, total: None,
    finish: Callable[[ResultFolder], None] = lambda results: None,
    on_loss: Callable[[str], None] = warn,
    tell: Callable[[str], None] = lambda line: None,
) -> ResultFolder:
    """Cross-validate every algorithm on every data set, reusing the cells stored in `folder`.

    Cells that fail raise nothing: they are in the result's `manifest.failures`.

    Parameters
    ----------
    datasets : the names to keep, of the config's data sets. By default, all.
    jobs : worker processes. By default, one for each core.
    scheduler : the address of a Dask scheduler, to run there instead.
    force : compute stored cells again.
    progress : called with the cells done and the cells to do, first with none done.
    measuring : the same, if stored cells then lack scores, such as those of one's own measures.
    finish : called last, while no other run can enter the folder.
    on_loss : called first, with a message, if the run would drop scores that have no stored cells.
    tell : called with a line on how far the reading of an OpenML suite has come.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    start = time.monotonic()
    results = ResultFolder(folder)
    begun = Manifest.find(results.path)
    as_papers = bool(begun and begun.keeps_papers_testing)
    config = config.with_defaults(PAPERS_TESTING if as_papers else USUAL_TESTING)
    plan = plan_experiment(config, datasets, data_dirs, tell)
    results.check(file_names(plan))
    if loss := _loss(plan, results.path):
        on_loss(loss)
    with open_store(results.path, writing=True) as store:
        earlier = Manifest.find(results.path)
        if force:  # so that, if this run is cut short, a plain rerun finishes it
            store.discard(plan.keys().values())
        jobs = jobs or cpu_count()
        batches = plan.to_do(plan.stored(store))
        if scheduler:
            outcomes = run_on_cluster(batches, scheduler, config.time_limit)
        else:
            outcomes = run_locally(batches, jobs, config.time_limit)
        computed = sum(len(batch.cells) for batch in batches)
        causes = _keep(outcomes, computed, store, progress)
        causes |= _measure_the_rest(plan, store, causes, jobs, measuring)
        timings = Timings(seconds=round(time.monotonic() - start, 3), cells_computed=computed)
        files = record(plan, store, causes, timings, as_papers)
        results.write(files, replacing=[RULES, TUNING, TABLES, REPEAT])
        if earlier and earlier != results.manifest.model_copy(update={"timings": earlier.timings}):
            results.write({}, replacing=[REPORT])  # it would contradict the new scores
        _pass_on(results.manifest.warnings)
        finish(results)
    return results


def _loss(plan: Plan, folder: Path) -> str | None:
    """A folder that was published or copied without its store holds its scores only once."""
    with open_store(folder) as store:
        if store.keys() or not (earlier := Manifest.find(folder)):
            return None
    kept = {task.name for task in plan.tasks} | {a.label for a in plan.algorithms}
    if lost := [name for name in (*earlier.datasets, *earlier.algorithms) if name not in kept]:
        return f"with this run, {folder} loses its scores for {listing(lost)}, stored nowhere else"
    return None


def _pass_on(warnings: dict[str, dict[str, int]]) -> None:
    """Each warning of the cells once; but only a few of those that differ in a late detail."""
    alike: Counter[str] = Counter()
    for message, places in warnings.items():
        opening = message[:_OPENING_LENGTH]
        alike[opening] += 1
        if alike[opening] <= _MOST_ALIKE:
            warn(f"{message} (in {sum(places.values())} cell(s): {listing(places)})")
    if more := sum(max(0, count - _MOST_ALIKE) for count in alike.values()):
        warn(f"run.json has {more} more warning(s) like these")


def _measure_the_rest(
    plan: Plan, store: Store, failed: dict[str, str], jobs: int, progress: Progress
) -> dict[str, str]:
    """Give stored cells the scores that they lack. Gives the cause of each failure by key."""
    cells = {cell.key: cell for batch in plan.batches for cell in batch.cells}
    finished = cells.keys() - failed
    wanting = {key: cells[key].lacking(store.summary_and_text(key)[0]) for key in finished}
    batches = plan.to_do(key for key in cells if not wanting.get(key))
    if not batches:
        return {}

    def blamed(key: str, cause: str) -> str:
        """A crash or a hang does not say whose it was."""
        own = tuple(dict.fromkeys(metric.source for metric in wanting[key] if metric.is_imported))
        return cause if cause.startswith(own) else f"{listing(own) or 'measuring'}: {cause}"

    outcomes = run_locally(batches, jobs, plan.config.time_limit, store.get)
    causes = _keep(outcomes, sum(len(batch.cells) for batch in batches), store, progress)
    return {key: blamed(key, cause) for key, cause in causes.items()}


def _keep(outcomes: Outcomes, total: int, store: Store, progress: Progress) -> dict[str, str]:
    """Store the results as they come. Gives the cause of each failure by key."""
    progress(0, total)
    if not total:  # no worker is started, and no scheduler is asked
        return {}
    causes = {}
    with closing(outcomes):
        for done, (cell, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, str):
                causes[cell.key] = outcome
            else:
                store.put(cell.key, outcome)
            progress(done, total)
    return causes
