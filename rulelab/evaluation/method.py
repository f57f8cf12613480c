"""The whole method of `fit`: a rule learner, the class that it is about, and any cut-off."""

from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.errors import InputError, listing
from rulelab.evaluation.aims import Aim, Costs
from rulelab.evaluation.operating_point import OperatingPoint, best_operating_point, scaled
from rulelab.evaluation.prediction import FittedRules
from rulelab.learners.base import RuleEstimator
from rulelab.rules.model import RuleModel
from rulelab.rules.scale import Scale


class FoldRules(FittedRules):
    """A fold's model. One that `fell_short` of its aim has the nearest cut-off."""

    def __init__(self, rules: RuleModel, fell_short: bool) -> None:
        super().__init__(rules)
        self.fell_short = fell_short


@dataclass(frozen=True)
class RuleMethod:
    """Make one with `aimed`. Its `learner` is never fitted: copies are."""

    learner: RuleEstimator
    aim: Aim | None
    scale: Scale | None = None

    def __call__(self, train: Task[Target]) -> FoldRules:
        method = self
        if getattr(self.learner, "at", None) is not None:  # which may be past a fold's follow-up
            method = replace(self, learner=clone(self.learner).set_params(at=None))
        learner, point = method.fit(train, or_nearest=True)
        return FoldRules(learner.rules_, bool(point and point.shortfall))

    @property
    def costs(self) -> Costs | None:
        return self.aim if isinstance(self.aim, Costs) else None

    def fit(
        self, train: Task[Any], or_nearest: bool = False
    ) -> tuple[RuleEstimator, OperatingPoint | None]:
        """Learn, and then choose the cut-off for any aim."""
        learner, y, roles = clone(self.learner), train.target.for_fit, {}
        if train.weights is not None:
            roles["sample_weight"] = train.weights
        if train.stated_cases is not None and has_fit_parameter(learner, "groups"):
            roles["groups"] = train.stated_cases
        if (time := train.roles.get("time")) and has_fit_parameter(learner, "time"):
            roles["time"] = time.values
        learner.fit(train.X, y, **roles)
        if learner.rules_.readout:
            return learner, None
        if self.scale:
            learner.rules_ = scaled(learner.rules_, self.scale)
        model, named = learner.rules_, train.target.chosen_label
        if self.aim is None:
            if named in model.classes and named != model.classes[model.positive]:
                learner.rules_ = replace(model, named=named)
            return learner, None
        rows = train.X, y, train.weights
        point = best_operating_point(model, named, self.aim, *rows, or_nearest=or_nearest)
        learner.rules_ = point.rules
        return learner, point


def aimed(
    learner: Any, task: Task, aim: Aim | None, scale: Scale | None = None
) -> tuple[RuleMethod, Task]:
    """The method and its task, about the class of interest if there is one. An aim needs one."""
    target, own = task.target, getattr(learner, "positive", None)
    if target.chosen is None and len(target.classes) == 2:
        target = target.about(learner.settled_positive(task))
    if target.chosen is None and aim:
        target = target.about(own).settled()
    target = target.against_rest()
    if (aim or scale) and len(target.classes) != 2:
        needs = aim.needs if aim else "--scale needs"
        mend = ". Set one against the rest with --positive" * (len(target.classes) > 2)
        raise InputError(f"{needs} two classes, not: {listing(target.labels)}{mend}")
    takes_it = "positive" in learner.get_params()
    if aim:  # which must neither leave the other class without rules nor turn a card round
        takes_it = learner.follows_positive and own is None
    if takes_it and target.chosen is not None:
        learner = clone(learner).set_params(positive=target.chosen_label)
    return RuleMethod(learner, aim, scale), task.with_target(target)
