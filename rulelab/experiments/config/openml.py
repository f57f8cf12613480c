"""From a config's OpenML suite or task to an entry for each data set."""

from collections import Counter
from collections.abc import Callable, Collection

from rulelab.data.catalogue.suites import (
    CLASSIFICATION,
    REGRESSION,
    OpenmlTask,
    openml_task,
    suite_tasks,
)
from rulelab.errors import InputError
from rulelab.experiments.config.sections import DatasetEntry
from rulelab.sequences import grouped

Tell = Callable[[str], None]  # takes a line on how the work goes
_TASKS_TO_A_LINE = 10


def members(entry: DatasetEntry, tell: Tell) -> list[OpenmlTask]:
    """The suite's tasks that are not excluded, under names that tell them apart."""
    assert entry.openml_suite
    if entry.name or entry.target or entry.test:
        raise InputError("a suite stands for several tasks, and takes no name, target or test")
    ids, tasks = suite_tasks(entry.openml_suite), []
    # A task that the server has lost has no name to be excluded by.
    asked = [id for id in ids if f"task-{id}" not in entry.exclude]
    for done, id in enumerate(asked):
        if done % _TASKS_TO_A_LINE == 0:
            tell(f"OpenML's suite {entry.openml_suite}: task {done + 1} of {len(asked)}")
        tasks.append(openml_task(id, f"Check the network, or {_way_round(id)}"))
    names = {id: [f"task-{id}"] for id in ids}
    for task, renamed in zip(tasks, _told_apart(tasks), strict=True):
        names[task.id] += [str(task.data_id), f"openml-{task.data_id}", task.name, renamed.name]
    kept = entry.not_excluded(names)
    # Tasks that differ only in their splits are the same on rulelab's.
    alike = grouped(
        ((t.data_id, t.target, t.type_id), t) for t in _told_apart(tasks) if t.id in kept
    )
    return [first for first, *_ in alike.values()]


def _told_apart(tasks: list[OpenmlTask]) -> list[OpenmlTask]:
    uses = Counter(task.name.casefold() for task in tasks)
    return [
        task.called(_long_name(task)) if uses[task.name.casefold()] > 1 else task for task in tasks
    ]


def _long_name(task: OpenmlTask) -> str:
    return f"{task.name}-task-{task.id}"


def _way_round(id: int) -> str:
    return f"leave it out of a suite with `exclude: [task-{id}]`"


def gives(entry: DatasetEntry, task: OpenmlTask) -> bool:
    """Whether the entry has the task's data and target."""
    return (entry.openml, entry.target or task.default_target) == (task.data_id, task.target)


def entry_for(task: OpenmlTask, entry: DatasetEntry, taken: Collection[str] = ()) -> DatasetEntry:
    """With the other keys of `entry`. It holds all that a repeat needs, and names no suite."""
    if task.type_id not in (CLASSIFICATION, REGRESSION) or not task.target:
        raise InputError(
            f"OpenML's task {task.id}, on {task.name}, is {task.type_name}. A run takes "
            f"supervised classification or regression with a target: {_way_round(task.id)}"
        )
    if entry.target not in (None, task.target):
        raise InputError(
            f"OpenML's task {task.id} has the target {task.target!r}. "
            f"For another, write {{openml: {task.data_id}, target: {entry.target}}}"
        )
    resolved = {
        "name": _long_name(task) if task.name.casefold() in taken else task.name,
        "openml": task.data_id,
        "openml_task": task.id,
        "target": task.target,
        "numeric": task.type_id == REGRESSION if entry.numeric is None else entry.numeric,
    }
    return entry.model_copy(update=resolved | {"openml_suite": None, "exclude": ()})
