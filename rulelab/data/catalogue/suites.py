"""OpenML's suites, and the tasks that they list: asked for once, then read from our own cache."""

import re
from pathlib import Path
from typing import Self, TypeVar
from unittest.mock import patch
from urllib.parse import quote

from pydantic import BaseModel

from rulelab.data.catalogue.openml import asking, cache_of, chosen_server, fields_of
from rulelab.drafts import replacing
from rulelab.errors import InputError

CLASSIFICATION, REGRESSION = 1, 2  # OpenML's ids of the task types that a run takes
_SHORT_NAMES = {"cc18": "OpenML-CC18", "openmlcc18": "OpenML-CC18", "openml100": "OpenML100"}
_Record = TypeVar("_Record", bound=BaseModel)


class OpenmlSuite(BaseModel):
    tasks: list[int]


class OpenmlTask(BaseModel):
    id: int
    type_id: int
    type_name: str
    data_id: int
    name: str  # of the data set
    target: str | None
    default_target: str | None  # of the data set

    def called(self, name: str) -> Self:
        return self.model_copy(update={"name": name})


def is_suite_name(name: str) -> bool:
    """Whether it can mean nothing else. Any other name is a slip, and is sent to no server."""
    return _letters(name) in _SHORT_NAMES or bool(re.match(r"(?i)openml-[a-z]", name))


def suite_tasks(name: str) -> list[int]:
    """The ids of the tasks in the suite with this id or alias."""
    name, server = _SHORT_NAMES.get(_letters(name), name), chosen_server()
    if suite := _cached(OpenmlSuite, _suite_file(server, name)):
        return suite.tasks
    import openml

    advice = "Check the suite's id or alias, such as 99 or OpenML-CC18, and the network"
    with asking(f"OpenML's suite {name}", "a suite", server, advice) as get:
        reply = get(f"{server}/study/{quote(name, safe='')}")
        if fields_of(reply)["main_entity_type"] != ["task"]:
            raise InputError(f"OpenML's study {name} is one of runs. Name a suite of tasks")
        # The package reads the reply. Its own request could wait for ever.
        with patch("openml._api_calls._perform_api_call", return_value=reply):
            found = openml.study.get_suite(name)
    if not found.tasks:
        raise InputError(f"OpenML's suite {name} has no tasks. Choose another")
    for known_as in filter(None, {name, found.id, found.alias}):
        _store(OpenmlSuite(tasks=found.tasks), _suite_file(server, str(known_as)))
    return found.tasks


def openml_task(id: int, otherwise: str = "Check the id and the network") -> OpenmlTask:
    """Without the download of its data, which the package's `get_task` starts."""
    server = chosen_server()
    path = cache_of(server) / "tasks" / f"{id}.json"
    if task := _cached(OpenmlTask, path):
        return task
    with asking(f"OpenML's task {id}", "a task on one data set", server, otherwise) as get:
        own = fields_of(get(f"{server}/task/{id}"))
        data_id = int(own["data_set_id"][0])
        data = fields_of(get(f"{server}/data/{data_id}"))
        task = OpenmlTask(
            id=id,
            type_id=int(own["task_type_id"][0]),
            type_name=own["task_type"][0],
            data_id=data_id,
            name=" ".join(data["name"][0].split()) or f"openml-{data_id}",
            target=own.get("target_feature", [""])[0] or None,
            default_target=data.get("default_target_attribute", [""])[0] or None,
        )
    _store(task, path)
    return task


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _suite_file(server: str, name: str) -> Path:
    return cache_of(server) / "suites" / f"{quote(name.lower(), safe='')}.json"


def _cached(kind: type[_Record], path: Path) -> _Record | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _store(record: BaseModel, path: Path) -> None:
    with replacing(path) as file:
        file.write(record.model_dump_json(indent=2).encode())
