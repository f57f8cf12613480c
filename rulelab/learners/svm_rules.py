"""Rules that explain a support vector machine, after Barakat and Bradley (2006)."""

from dataclasses import dataclass, replace
from typing import Literal

from rulelab.data.task import Task
from rulelab.learners.base import RuleLearner
from rulelab.learners.common.c45 import tree_rules
from rulelab.learners.parameters import Cap, Cuts, Positive, Seed
from rulelab.learners.svm import SVM
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class SVMRules(RuleLearner):
    """A rule list from a tree grown on an SVM's support vectors, as the SVM labels them.

    Parameters
    ----------
    kernel : rbf, linear, poly or sigmoid.
    C : the cost of a row on the wrong side of the margin.
    gamma : the kernel's coefficient; "scale" is about 1 / the number of encoded columns.
    max_rows : beyond this many rows the SVM learns from a stratified sample.
    max_length : the most conditions in a rule.
    max_rules : the most rules; those that explain the most support vectors are kept.
    max_cuts : the most cut points tried in a numeric column.
    random_state : seeds the sample, and the search for the best subset of rules.
    """

    has_default_class = True

    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf"
    C: Positive = 1.0
    gamma: Positive | Literal["scale"] = "scale"
    max_rows: Cap = 10_000
    max_length: Cap = None
    max_rules: Cap = None
    max_cuts: Cuts = "auto"
    random_state: Seed | None = 0

    def learn(self, task: Task) -> RuleModel:
        machine = SVM(**{name: getattr(self, name) for name in SVM().get_params()})
        settings = (self.max_length, self.max_rules, self.max_cuts, self.random_state)
        # A wide margin can rest on too few vectors to grow a tree; then all rows serve.
        tried = (tree_rules(rows, *settings) for rows in machine.relabelled(task))
        rules: list[Rule] = next(filter(None, tried), [])
        # The scores come from all training rows and their true classes.
        model = RuleModel.counted(rules, task, "first-match", smoothing=1)
        return replace(model, rules=tuple(rule for rule in model if any(rule.taken or ())))
