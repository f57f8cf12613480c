"""The whole method of `fit`: a rule learner, the class that it is about, and any costs."""

from dataclasses import dataclass, replace

from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from rulelab.data.task import Task
from rulelab.errors import InputError, listing
from rulelab.evaluation.operating_point import Costs, OperatingPoint, best_operating_point
from rulelab.evaluation.prediction import FittedRules
from rulelab.learners.base import RuleLearner


@dataclass(frozen=True)
class RuleMethod:
    """Make one with `aimed`. Its `learner` is never fitted: copies are."""

    learner: RuleLearner
    costs: Costs | None

    def __call__(self, train: Task) -> FittedRules:
        return FittedRules(self.fit(train)[0].rules_)

    def fit(self, train: Task) -> tuple[RuleLearner, OperatingPoint | None]:
        """Learn, and then with costs set the model to the cheapest answers."""
        learner, y, roles = clone(self.learner), train.target.series, {}
        if train.weights is not None:
            roles["sample_weight"] = train.weights
        if train.stated_cases is not None and has_fit_parameter(learner, "groups"):
            roles["groups"] = train.stated_cases
        learner.fit(train.X, y, **roles)
        if self.costs is None:
            model, named = learner.rules_, train.target.chosen_label
            if named in model.classes and named != model.classes[model.positive]:
                learner.rules_ = replace(model, named=named)
            return learner, None
        rows = train.X, y, train.weights
        point = best_operating_point(learner.rules_, train.target.chosen_label, self.costs, *rows)
        learner.rules_ = point.rules
        return learner, point


def aimed(learner: RuleLearner, task: Task, costs: Costs | None) -> tuple[RuleMethod, Task]:
    """The method and its task, about the class of interest if there is one. Costs need one."""
    target, own = task.target, getattr(learner, "positive", None)
    if target.chosen is None and len(target.classes) == 2:
        target = target.about(learner.settled_positive(task))
    if target.chosen is None and costs:
        target = target.about(own).settled()
    target = target.against_rest()
    if costs and len(target.classes) != 2:
        mend = ". Set one against the rest with --positive" * (len(target.classes) > 2)
        raise InputError(f"costs and a prior need two classes, not: {listing(target.labels)}{mend}")
    takes_it = "positive" in learner.get_params()
    if costs:  # which must neither leave the other class without rules nor turn a card round
        takes_it = learner.follows_positive and own is None
    if takes_it and target.chosen is not None:
        learner = clone(learner).set_params(positive=target.chosen_label)
    return RuleMethod(learner, costs), task.with_target(target)
