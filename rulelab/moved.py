"""A pickle names each class by its module. This table leads old pickles to those that moved."""

import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

#: A module that still exists ends with `__getattr__ = moved_from(__name__)`.
MOVED = {
    "rulelab.data.discretizer.Discretizer": "rulelab.data.cuts.discretizer.Discretizer",
    "rulelab.discovery.results.Estimate": "rulelab.discovery.results.Measurement",
    "rulelab.evaluation.confirmation.Subgroup": "rulelab.discovery.results.Subgroup",
    "rulelab.evaluation.discovery.Discovery": "rulelab.discovery.Discovery",
    "rulelab.evaluation.intervals.Interval": "rulelab.statistics.intervals.Interval",
    "rulelab.learners.encoding.Encoder": "rulelab.learners.common.encoding.Encoder",
    "rulelab.learners.saved.Reading": "rulelab.data.reading.Reading",
    "rulelab.learners.saved.SavedModel": "rulelab.rules.model_file.SavedModel",
}
GONE = (
    "rulelab.data.discretizer",
    "rulelab.evaluation.confirmation",
    "rulelab.evaluation.discovery",
    "rulelab.evaluation.intervals",
    "rulelab.learners.encoding",
)


def moved_from(module: str) -> Callable[[str], type]:
    def find(name: str) -> type:
        if f"{module}.{name}" not in MOVED:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, now = MOVED[f"{module}.{name}"].rpartition(".")
        return getattr(import_module(home), now)

    return find


def stand_in_for_gone_modules() -> None:
    for name in GONE:
        vars(sys.modules.setdefault(name, ModuleType(name)))["__getattr__"] = moved_from(name)
