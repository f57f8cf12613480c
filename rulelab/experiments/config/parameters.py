"""An entry's classes and parameters, in the spelling and types that the classes expect."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from rulelab.data.target import Target
from rulelab.data.values.labels import respelt
from rulelab.errors import InputError, blaming, unknown
from rulelab.experiments.config import Config, respelt_discretizer
from rulelab.experiments.config.sections import Grid, is_import_path, respelt_keys
from rulelab.experiments.execution.workers import checked_sources
from rulelab.experiments.plugins.algorithm import class_named, defaults_of, is_inner, takes_any
from rulelab.experiments.plugins.importing import Source
from rulelab.experiments.plugins.nested import CLASS, IMPLIED, NAMED_LISTS, nested_names, short_name
from rulelab.experiments.plugins.peers import PEERS, defined_in, package_of, peer_of
from rulelab.experiments.plugins.seeds import RunSeed
from rulelab.learners.base import Learner
from rulelab.learners.registry import LEARNERS
from rulelab.text.yaml_reader import read_yaml

FLAGS = {"yes": True, "on": True, "no": False, "off": False}
# No class of these has another use for a mapping with a class's name. Someone's own class may.
_HOLDERS = ("sklearn", "imblearn", *PEERS)


class EntryReader:
    """Reads one entry, and imports each class that it names."""

    def __init__(self, config: Config, kind: type[Target]) -> None:
        self._config, self._kind = config, kind
        self._sources: dict[str, tuple[Source, ...]] = {}  # the files that each name needs

    def imported(self, given: str) -> tuple[str, Any]:
        """The class, and its name in our spelling."""
        name = respelt(given, LEARNERS)
        if name not in self._sources:
            self._sources[name] = () if name in LEARNERS else self._found(name)
        return name, class_named(name, self._sources[name], self._kind)

    def sources(self, names: Iterable[str]) -> tuple[Source, ...]:
        """The files beside the config that these classes need."""
        found = {each.module: each for name in names for each in self._sources[name]}
        return tuple(found[module] for module in sorted(found))

    def understood(self, grids: list[Grid], name: str, nested: Collection[str]) -> list[Grid]:
        """`nested` are parameters that are said to hold estimators."""
        learner = self.imported(name)[1]
        defaults = defaults_of(learner)
        is_holder = defined_in(learner.__init__) in _HOLDERS
        has_steps = any(key in defaults for key in NAMED_LISTS)
        nested = [respelt(key, defaults) for key in nested]

        def understood(key: str, value: Any) -> Any:
            if is_holder or key in nested:
                is_step = has_steps and key not in defaults and "__" not in key
                with blaming(key):
                    value = self._estimators(value, key, is_due=is_step or key in nested)
            if key == "discretizer" and issubclass(learner, Learner):
                return respelt_discretizer(value)
            default = defaults.get(key, None if "__" in key and is_holder else "")
            return value if key == "positive" else _typed(value, default, name in LEARNERS)

        grids = [respelt_keys(grid, defaults) for grid in grids]
        grids = [{k: [understood(k, v) for v in grid[k]] for k in grid} for grid in grids]
        holds_others = any(nested_names(grids))
        for key in (key for grid in grids for key in grid if key not in defaults):
            if not (takes_any(learner) or (holds_others and is_inner(key, learner))):
                raise unknown("parameter", key, defaults)
        return grids

    def implied(self, learner: Any, given: Collection[str]) -> dict[str, Any]:
        """The parameters that the run sets where the entry does not."""
        defaults = defaults_of(learner)
        settings = peer_of(learner).settings
        params = {key: settings[key] for key in settings if key in defaults or takes_any(learner)}
        if "discretizer" in defaults and issubclass(learner, Learner):
            params["discretizer"] = self._config.discretizer
        hides_it = package_of(learner) == "xgboost" and takes_any(learner)
        if defaults.get("random_state", None if hides_it else 0) is None:
            params["random_state"] = RunSeed(self._config.validation.seed)
        return {key: value for key, value in params.items() if key not in given}

    def _found(self, name: str) -> tuple[Source, ...]:
        if "." not in name:
            error = unknown("algorithm", name, LEARNERS)
            raise InputError(f"{error}; or name a class by its import path, as in mine.MyLearner")
        if not is_import_path(name):
            raise InputError(
                "is not an import path. For MyLearner in mine.py, write mine.MyLearner"
            )
        return checked_sources(name, self._config.file.parent)

    def _estimators(self, value: Any, key: str = "", is_due: bool = False) -> Any:
        """`value`, with each estimator in it read. Where one `is_due`, a bare name is one too."""
        key = key.rpartition("__")[2]
        if key in NAMED_LISTS and isinstance(value, list | dict):
            return self._named(value)
        if isinstance(value, list):
            return [self._estimators(part, is_due=is_due) for part in value]
        is_due = is_due or key.endswith("estimator")
        if isinstance(value, str) and (_is_class_name(value) if is_due else _is_class_path(value)):
            return self._estimator({"name": value})
        if isinstance(value, dict) and isinstance(name := value.get("name"), str):
            return self._estimator(value) if is_due or _is_class_name(name) else value
        return value

    def _named(self, given: list | dict) -> list[list[Any]]:
        """Pairs of a name and an estimator. One without a name is called after its class."""
        if isinstance(given, dict):
            given = [given] if isinstance(given.get("name"), str) else [*map(list, given.items())]
        pairs: list[list[Any]] = []
        for part in given:
            if isinstance(part, dict) and len(part) == 1 and "name" not in part:
                part = list(*part.items())
            if isinstance(part, list) and len(part) > 1:
                pairs.append([str(part[0]), self._estimators(part[1], is_due=True), *part[2:]])
                continue
            part = {"name": part} if isinstance(part, str) else part
            if not (isinstance(part, dict) and isinstance(part.get("name"), str)):
                raise InputError(
                    f"each needs a name, as in {{name: sklearn.svm.SVC}}: {part!r:.60}"
                )
            label = str(part.get("label") or short_name(part["name"]).lower())
            if label in [name for name, *_ in pairs]:
                raise InputError(f"two are called {label!r}. Give each its own label")
            pairs.append([label, self._estimator(part)])
        return pairs

    def _estimator(self, given: dict[str, Any]) -> dict[str, Any]:
        with blaming(given["name"]):
            name, learner = self.imported(given["name"])
            if not isinstance(learner, type):
                raise InputError("is not a class")
            defaults = defaults_of(learner)
            for key in {"grid", "tune"} & given.keys() - defaults.keys():
                raise InputError(f"{key} goes in the outer entry, with names like step__depth")
            ours = {"name", "label", "params", "nested"} - (defaults.keys() - {"name"})
            params = {str(key): value for key, value in given.items() if key not in ours}
            verbatim = given.get("params") or {} if "params" in ours else {}
            nested = given.get("nested") or [] if "nested" in ours else []
            if not (isinstance(verbatim, dict) and isinstance(nested, list)):
                raise InputError("params must be keys with values, and nested a list")
            grid = {key: [value] for key, value in (params | verbatim).items()}
            (grid,) = self.understood([grid], name, nested)
            if deep := [key for key in grid if key not in defaults and not takes_any(learner)]:
                raise unknown("parameter", deep[0], defaults)
            implied = self.implied(learner, grid)
            params = {key: values[0] for key, values in grid.items()}
            return {CLASS: name, **params, **implied, IMPLIED: list(implied)}


def _is_class_name(text: str) -> bool:
    return respelt(text, LEARNERS) in LEARNERS or ("." in text and text[:1].isidentifier())


def _is_class_path(text: str) -> bool:
    """Where no estimator is due, only a class of a package that we know: text may be just text."""
    return text.partition(".")[0] in _HOLDERS and short_name(text)[:1].isupper()


def _typed(value: Any, default: Any, is_built_in: bool) -> Any:
    """Text as what the parameter's default shows it to mean."""
    if not isinstance(value, str):
        return value
    if isinstance(default, bool):
        return FLAGS.get(value.lower(), value)
    if value == "None" and (not isinstance(default, str) or (default == "auto" and is_built_in)):
        return None
    if isinstance(default, int | float):
        with suppress(InputError):
            if type(number := read_yaml(value)) in (int, float):  # a number in quotes
                return number
    return value.lower() if is_built_in else value
