"""Rules that were chosen on all rows have seen every fold, though their points are refitted.

What that gains them is measured. The search is run on all rows, and its rules are cross-validated
as given rules are; then the search itself is, on the same folds. The difference is its optimism
(Efron 1983), and comes off the figures of the given rules.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from rulelab.data.table import Table
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.evaluation.leading import CHANCE, heading, leading_sentence
from rulelab.evaluation.method import RuleMethod
from rulelab.evaluation.unseen import Validation
from rulelab.rules.given import GivenRule
from rulelab.rules.origin import NOT_OF_THE_SEARCH, Origin
from rulelab.statistics.intervals import Interval

_MOST = 3 / 4  # of the columns that a search had, and chose, for another to stand in for it
# Rules pass for a copy if so many of their conditions are the search's, and of its are theirs.
_OF_THE_GIVEN, _OF_THE_FOUND = 1 / 2, 1 / 4
_NEAR = 0.03  # two conditions pass for one if they differ on no more than this share of rows
_LOSSES = ("COST", "MAE")
_FLAGGED = ("SHARE", "PRECISION", "RECALL")
_WITHHELD = (
    "these rules were learned, and any of these rows that they came from would flatter them. "
    "To allow for that, their search must be repeated, but {}. Use `rulelab evaluate` on new "
    "rows; or if the rules never saw these, remove `learned` from their file"
)


class Search(NamedTuple):
    """A `method` of learning from `task`, and the one that only refits what it found there."""

    method: RuleMethod
    refit: RuleMethod
    task: Task[Target]


def search_behind(
    method: RuleMethod, given: list[GivenRule], task: Task[Target], origin: Origin | None
) -> Search | None:
    """The search that found the rules, by their record or else by their likeness to its own.

    Raises an InputError where they were learned, and it cannot be repeated.
    """
    used = {test.column for rule in given for test in rule.conditions}
    if origin and (chosen := used.intersection(origin.chose)):
        return _repeated(method, task, origin, chosen)
    with suppress(InputError):  # a search that fails here did not find them
        search, found = _searched(method, task, {})
        if _are_a_copy(given, found, task.typed().table):
            return search
    return None


def _are_a_copy(given: list[GivenRule], found: list[GivenRule], table: Table) -> bool:
    """Conditions are compared by their rows, as a threshold that was rounded is still a copy."""
    own, its = (
        {p: p.holds(table) for rule in rules for test in rule.conditions for p in test.parts}
        for rules in (given, found)
    )
    shared = sum(
        any(
            (part.column, part.operator.side) == (other.column, other.operator.side)
            and np.mean(rows != theirs) <= _NEAR
            for other, theirs in its.items()
        )
        for part, rows in own.items()
    )
    return shared >= max(_OF_THE_GIVEN * len(own), _OF_THE_FOUND * len(its))


def _repeated(method: RuleMethod, task: Task[Target], origin: Origin, chosen: set[str]) -> Search:
    if origin.by != "scorecard":
        raise InputError(_WITHHELD.format(f"it was by {origin.by}, and not a card's"))
    X = task.X.loc[:, task.X.columns.isin(origin.among)]
    if X.shape[1] < _MOST * len(origin.among):
        why = f"it had {len(origin.among):,} columns, of which {X.shape[1]:,} are here"
        raise InputError(_WITHHELD.format(why))
    known = method.learner.get_params().keys() - NOT_OF_THE_SEARCH
    settings = {name: value for name, value in origin.settings.items() if name in known}
    if isinstance(signs := settings.get("monotonic"), dict):
        settings["monotonic"] = {name: signs[name] for name in signs if name in X}
    search, found = _searched(method, replace(task, features=X), settings)
    again = chosen & {test.column for rule in found for test in rule.conditions}
    if len(again) < _MOST * len(chosen):
        raise InputError(_WITHHELD.format("on these rows it chooses other columns"))
    return search


def _searched(
    method: RuleMethod, task: Task[Target], settings: dict
) -> tuple[Search, list[GivenRule]]:
    learner = clone(method.learner).set_params(**settings, rules=None, grow=False)
    search = replace(method, learner=learner)
    model = search(task).rules
    has_many = len(model.classes) > 2
    found = [GivenRule(rule.conditions, card=rule.label if has_many else None) for rule in model]
    refit = clone(learner).set_params(rules=[rule.entry for rule in found])
    return Search(search, replace(method, learner=refit), task), found


def less_optimism(own: Validation, refit: Validation, search: Validation) -> Validation:
    """Each figure moves by as much as the `refit` beats the `search`, but the main one never past
    chance."""
    name, main = own.method, own.metric
    least = -np.inf if main == "R2" else 0
    flattered, honest = refit.figures[name], search.figures[name]
    metrics = flattered.keys() & honest.keys() - {"SHARE"}  # of which more is no better
    gains = {m: float(np.nan_to_num(flattered[m].value - honest[m].value)) for m in metrics}
    gains = {m: min(gain, 0) if m in _LOSSES else max(gain, 0) for m, gain in gains.items()}
    if main in own.figures[name] and gains.get(main):
        gains[main] = min(gains[main], max(own.figures[name][main].value - CHANCE[main], 0))
    figures = {
        metric: _moved(figure, -gains.get(metric, 0), least, np.inf)
        for metric, figure in own.figures[name].items()
    }
    if {*_FLAGGED} <= figures.keys():  # any two of which give the third
        flagged, precision, recall = (own.figures[name][m] for m in _FLAGGED)
        kept = figures["RECALL"].value * precision.value, recall.value * figures["PRECISION"].value
        if all(kept):
            figures["SHARE"] = _moved(flagged, flagged.value * (kept[0] / kept[1] - 1), 0, 100)
    gain = gains.get(main, 0)
    note = (
        f"The search finds such rules in these rows, so its optimism ({gain:.1f} points of "
        f"{heading(main)}) is taken off."
    )
    return replace(
        own,
        figures=own.figures | {name: figures},
        gap=own.gap and _moved(own.gap, gain, least - 100, 100 - least),
        notes=[note, *own.notes],
        lead=own.lead and leading_sentence(figures),
    )


def _moved(interval: Interval, step: float, least: float, most: float) -> Interval:
    return Interval(*np.clip(np.add(interval, step), least, most).tolist())
