"""`fit --rules`: what the file says of the flags, and its rules checked against the data."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from rulelab.cli.terminal import say
from rulelab.data.files.cells import split_names
from rulelab.data.leaks import Leak, check_leaks, leaks_of
from rulelab.data.positive import class_places
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError, blaming, listing, warn
from rulelab.learners.base import RuleEstimator
from rulelab.rules.card_file import KINDS, CardFile
from rulelab.rules.doubts import doubts
from rulelab.rules.given import GivenRule, given_rules
from rulelab.rules.model import RuleModel
from rulelab.rules.parser import mentioned

_OF_COLUMNS = [("increasing", "decreasing"), ("nominal", "numbers", "sets", "words")]
#: The flags that suit one kind of target, each with the one that states that kind.
_OF_KINDS = {key: key for key in KINDS} | {"scale": "positive", "at": "event"}


class GivenCard:
    """Pass `tested` to the reader of the data before `give`."""

    def __init__(self, file: CardFile) -> None:
        self.file, self._names = file, list[str]()

    def flags(self, options: dict[str, Any]) -> dict[str, Any]:
        """The file's, save where the command line says otherwise."""
        own, positive = dict(self.file.flags), options["positive"]
        is_other = options["target"] not in (None, own.get("target", options["target"]))
        stated = next((key for key in KINDS if options[key]), None)
        for key, kind in _OF_KINDS.items():
            if stated not in (None, kind) or (is_other and key != "scale"):
                own.pop(key, None)
        if positive and class_places([own.get("positive", positive)], [positive])[0] < 0:
            raise InputError(
                f"{self.file.path} is a card for the class {own['positive']}, and its points and "
                f"directions are about that. For --positive {positive}, change `positive` there"
            )
        for rivals in _OF_COLUMNS:
            said = split_names((n for key in (*rivals, "drop") for n in options[key]), ())
            for key in own.keys() & rivals:
                own[key] = tuple(name for name in own[key] if name not in said)
        return {
            key: (*options[key], *value) if isinstance(value, tuple) else options[key] or value
            for key, value in own.items()
        }

    def tested(self, names: Collection[str]) -> list[str]:
        """Those of the data file's columns that the rules seem to test."""
        self._names = [*names]
        bodies = (e.get("if") if isinstance(e, dict) else e for e in self.file.entries)
        return mentioned([str(body) for body in bodies], names)

    def give(
        self,
        learner: RuleEstimator,
        task: Task[Target],
        dropped: Collection[str],
        keep: Collection[str],
    ) -> tuple[list[Leak], Task[Target]]:
        """Set the learner's rules, in the table's own spelling, and check what it may use."""
        rules = self._rules(task, dropped)
        learner.set_params(rules=[rule.entry for rule in rules])
        if learner.get_params()["grow"]:
            return check_leaks(task, keep), task
        return _leaks_among(rules, task, keep)

    def _rules(self, task: Task[Target], dropped: Collection[str]) -> list[GivenRule]:
        unused = dict.fromkeys(self._names, "was left out: see above")
        unused |= dict.fromkeys(split_names(dropped, self._names), "is under --drop")
        unused |= {role.source: f"is the {name} column" for name, role in task.roles.items()}
        task, origin = task.typed(), self.file.origin
        vouched, shared = (origin.labels, origin.shared) if origin else (None, None)
        with blaming(self.file.path):
            self.file.check_points(task.target)
            rules = given_rules(self.file.entries, task, self.file.places, unused, vouched)
        for doubt in doubts(rules, task.table, shared):
            warn(f"{self.file.path}: {doubt}")
        return rules

    def name_a_full_card(self, learner: RuleEstimator) -> None:
        """An exported card often has all its lines, and `--grow` then adds none."""
        own = learner.get_params()
        if not (own["grow"] and own["max_lines"]):
            return
        model = learner.rules_
        is_full = any(len(card.lines) >= own["max_lines"] for card in model.combination.cards)
        if is_full and len(model) + len(model.policies) == len(own["rules"]):
            warn(
                f"--grow added nothing, as a card may have only {own['max_lines']} lines. Remove "
                "a line, or allow more with --set max_lines=N"
            )

    def name_what_is_lost(self, model: RuleModel, task: Task[Target]) -> None:
        last, path = self.file.last_fit, self.file.path
        if "cutoff" in last and not model.cutoff:
            warn(
                f"the card in {path} had a cut-off, at a probability of {last['cutoff']}, and this "
                "one has none. Give --flag-share, --min-precision or the costs again"
            )
        if "weighted" in last and task.weights is None:
            warn(f"the card in {path} had weighted rows, and this one has none. Give --weight")


def _leaks_among(
    rules: list[GivenRule], task: Task[Target], keep: Collection[str]
) -> tuple[list[Leak], Task[Target]]:
    """A card of just these rules stops only for their own columns. Any other that gives the
    outcome away would spoil the yardstick, so the task loses it."""
    used = [*{test.column for rule in rules for test in rule.conditions}]
    is_used = task.X.columns.isin(used)
    leaks = check_leaks(replace(task, features=task.X.loc[:, is_used]), keep)
    others = task.X.loc[:, ~is_used & ~task.X.columns.isin(split_names(keep, task.X.columns))]
    found = leaks_of(others, task.target, task.stated_cases) if others.size else []
    if names := [leak.column for leak in found if leak.is_certain]:
        say(f"Left out of the comparison, as they give the outcome away: {listing(names)}\n")
    return leaks, replace(task, features=task.X.drop(columns=names))
