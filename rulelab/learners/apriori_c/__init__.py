"""APRIORI-C: Jovanoski and Lavrač (2001), as Kavšek and Lavrač (2006) describe it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from rulelab.data.task import Task
from rulelab.engine.covering import Covering
from rulelab.engine.ruleset import Association, Quality, Ruleset, WeightedRows
from rulelab.learners.apriori_c import filters
from rulelab.learners.common.association import AssociationLearner, as_rules
from rulelab.learners.parameters import Cap, Count
from rulelab.rules.model import RuleModel


@dataclass(kw_only=True, eq=False, repr=False)
class AprioriC(AssociationLearner):
    """The association rules with the most support, and a default rule.

    Parameters
    ----------
    min_support, min_confidence, max_length, minimal : which rules there are; see `mine_rules`.
    selection : "best" takes the rule with the most support among the rows still uncovered, again
        and again. "best-per-class" does so for each class. "weighted" lowers the weights of
        covered rows instead, until they are covered more than `k` times. "none" keeps all rules.
    max_rules : the paper's B; for each class under "best-per-class", and unused under "none".
    rule_score : "averaged": all rules that hold have a say, as in APRIORI-SD. The others make the
        paper's if-then-else list, whose first rules are the widest, and so ranks badly. "own": the
        first rule that holds gives the class shares of all its rows. "local": of the rows that it
        takes, plus one row of the prior.
    feature_selection : keep only the `max_features` items that score best by "correlation",
        "odds-ratio" or "relief".
    discretizer, search, max_nodes, negated_items : as in `AprioriSD`.
    """

    has_default_class = True
    former_defaults: ClassVar[dict[str, object]] = {"rule_score": "own"}

    selection: Literal["best", "best-per-class", "weighted", "none"] = "best-per-class"
    max_rules: Cap = 10
    rule_score: Literal["own", "local", "averaged"] = "averaged"
    feature_selection: Literal["correlation", "odds-ratio", "relief"] | None = None
    max_features: Count = 20

    def learn(self, task: Task) -> RuleModel:
        classes = task.target.to_learn(None)
        items = self._items(task)
        if self.feature_selection:
            items = items.only(filters.best_items(items, self.feature_selection, self.max_features))
        search = "list" if self.selection == "none" else self.search
        ruleset = self._ruleset(task, items, classes, search)
        if len(classes) == 1:
            chosen = []  # any body would do, and the default rule says as much
        elif self.selection == "none":
            chosen = _by_support(ruleset)
        elif self.selection == "best-per-class":
            chosen = _by_support(found for c in classes for found in self._best(ruleset, [c]))
        else:
            chosen = list(self._best(ruleset, classes))

        rules = as_rules(chosen, items, task)
        if self.rule_score == "own":  # so a rule predicts its own class wherever it stands
            counts = (items.class_counts(f.body) for f in chosen)
            shares = (each / each.sum() for each in counts)
            rules = [replace(r, probabilities=p) for r, p in zip(rules, shares, strict=True)]
        is_list = self.rule_score != "averaged"
        combiner = "first-match" if is_list else "averaged-probabilities"
        return RuleModel.counted(rules, task, combiner, smoothing=1)

    def _best(self, ruleset: Ruleset, targets: list[int]) -> Iterator[Association]:
        """Again and again, the rule with the most support among the rows as they weigh."""
        rows, k = ruleset.items.rows, self.k if self.selection == "weighted" else 0
        covering = Covering(rows.everything, k)
        for _ in covering.steps(self.max_rules):
            now = WeightedRows.of(rows, covering, k)
            best = ruleset.best([Quality(c, now.weights, 1) for c in targets], now, floor=1)
            if best is None:
                return
            yield best
            covering.mark(ruleset.remove(best))


def _by_support(rules: Iterable[Association]) -> list[Association]:
    return sorted(rules, key=lambda found: (-found.quality, len(found.body)))
