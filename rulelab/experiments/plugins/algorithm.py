"""One column of the results: a learner with settled parameters, and how to build it."""

import inspect
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product
from typing import Any, cast

from sklearn import config_context

from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.experiments.config.sections import Tuning
from rulelab.experiments.plugins import weights
from rulelab.experiments.plugins.adapters import adapted
from rulelab.experiments.plugins.forking import noting_threads
from rulelab.experiments.plugins.forms import Form
from rulelab.experiments.plugins.importing import Source, import_class
from rulelab.experiments.plugins.nested import built, conforming, nested_names
from rulelab.experiments.plugins.versions import digest, engine_version, plugin_versions
from rulelab.learners.registry import LEARNERS, learner_class


@dataclass(frozen=True)
class Algorithm:
    """Plain values only, so that it can travel to a machine that has never seen the config."""

    label: str
    name: str
    params: dict[str, Any] = field(default_factory=dict)
    tune: Tuning | None = None
    encode: bool = False
    sources: tuple[Source, ...] = ()
    axes: dict[str, float] = field(default_factory=dict)  # label_noise and train_size
    fit: dict[str, Any] = field(default_factory=dict)  # arguments
    form: Form = Form(False, False)  # noqa: RUF009
    kind: type[Target] = Classes  # of the target

    @property
    def is_built_in(self) -> bool:
        return self.name in LEARNERS

    def identity(self) -> list[Any]:
        """The plain values that its results depend on, apart from `tune`, `axes` and its code."""
        params, fit = sorted(self.params.items()), sorted(self.fit.items())
        return [self.name, params, self.encode, fit, self.form]

    def learner_class(self) -> Any:
        return self.class_named(self.name)

    def class_named(self, name: str) -> Any:
        return class_named(name, self.sources, self.kind)

    def class_names(self) -> list[str]:
        """Its own, and those of the estimators in its parameters, tuned or not."""
        inner = nested_names([self.params, self.tune.grid if self.tune else {}])
        return list(dict.fromkeys([self.name, *inner]))

    @noting_threads()
    def build(self, **params: Any) -> Any:
        learner, params = self.learner_class(), self.params | params
        if not any(nested_names(params)):
            return learner(**params)
        params = {name: built(value, self._held, name) for name, value in params.items()}
        inner = {name: params.pop(name) for name in list(params) if is_inner(name, learner)}
        return learner(**params).set_params(**inner) if inner else learner(**params)

    def _held(self, name: str) -> Any:
        return conforming(self.class_named(name), cast(type, self.kind))

    def train(self, learner: Any, X: Any, y: Any, task: Task[Target]) -> None:
        """Call its `fit`, with the entry's arguments and the data set's weights and groups."""
        roles, arguments = self._roles(learner, task), deepcopy(self.fit)
        keywords = {name: weights.keywords(learner, name) or [] for name in roles}
        if all(keywords.values()):
            arguments |= {key: roles[name] for name, keys in keywords.items() for key in keys}
            learner.fit(X, y, **arguments)
            return
        # OneVsRestClassifier, for one, passes them on in no other way.
        with config_context(enable_metadata_routing=True):
            for name in roles | arguments:
                weights.request(learner, name)
            learner.fit(X, y, **roles | arguments)

    def check_roles(self, task: Task[Target]) -> None:
        """Refuse weights that it would not use."""
        for candidate in self.candidates() if task.roles else ():
            self._roles(self.build(**candidate), task)

    def _roles(self, learner: Any, task: Task[Target]) -> dict[str, Any]:
        roles = {"sample_weight": task.weights, "groups": task.stated_cases}
        given = {name: values for name, values in roles.items() if values is not None}
        lacking = {name: weights.without(learner, name) for name in given}
        if (deaf := lacking.get("sample_weight")) is not None:
            whose = "its fit" if deaf is learner else f"the fit of {type(deaf).__name__}"
            raise InputError(
                f"weight: {self.label} cannot use weights, as {whose} has no sample_weight. "
                "Remove that algorithm, or remove weight and drop its column"
            )
        return {name: values.copy() for name, values in given.items() if lacking[name] is None}

    def candidates(self) -> list[dict[str, Any]]:
        """The settings that tuning chooses between."""
        return grid_points(self.tune.grid if self.tune else {})

    def packages(self) -> dict[str, str]:
        """The versions of the packages that a plug-in brings."""
        versions: dict[str, str] = {}
        for name in self.class_names():
            if name not in LEARNERS:
                self.class_named(name)
                versions |= plugin_versions(name, self.sources)
        return versions

    def code_version(self) -> str:
        sources = [(source.module, source.content) for source in self.sources]
        return digest(engine_version(), sources, self.packages())


def class_named(name: str, sources: tuple[Source, ...], kind: type[Target]) -> Any:
    if name in LEARNERS:
        return learner_class(name, kind)
    found = import_class(name, sources)
    return adapted(found) if isinstance(found, type) else found


def grid_points(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Every combination, the last parameter changing fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def takes_any(learner: Any) -> bool:
    kinds = [parameter.kind for parameter in inspect.signature(learner).parameters.values()]
    return inspect.Parameter.VAR_KEYWORD in kinds or inspect.Parameter.VAR_POSITIONAL in kinds


def is_inner(name: str, learner: Any) -> bool:
    """Whether, in a class that holds estimators, `name` is for `set_params`: `step__depth`."""
    is_other = name not in defaults_of(learner) and hasattr(learner, "set_params")
    return is_other and ("__" in name or not takes_any(learner))


def defaults_of(learner: Any) -> dict[str, Any]:
    """A callable's named parameters. One without a default has `inspect.Parameter.empty`."""
    return {
        name: parameter.default
        for name, parameter in inspect.signature(learner).parameters.items()
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
