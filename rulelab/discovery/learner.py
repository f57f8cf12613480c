"""`discover` as a classifier. Nothing else in this package imports it, or scikit-learn."""

import warnings
from dataclasses import dataclass, fields
from typing import Self

from numpy.typing import ArrayLike

from rulelab.data.table import Frame
from rulelab.discovery import discover
from rulelab.errors import RulelabWarning, listing, warn
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Class, Count, Seed
from rulelab.rules.model import RuleModel


@dataclass(kw_only=True, eq=False, repr=False)
class SubgroupClassifier(RuleLearner):
    """The subgroups that `discover` confirms on held-out rows, as a model.

    Parameters
    ----------
    positive : the class to describe. By default the rarer of two classes, or each of more.
    top : the most subgroups, cores included. By default 5, or the number of classes if higher.
    max_length : the most conditions in a subgroup.
    max_cuts : the most cut points tried in a numeric column, before they are rounded.
    keep_duplicates : take identical rows for separate cases, even where they look like copies.
    random_state : seeds the split into rows to search and rows to confirm on.

    Attributes
    ----------
    discovery_ : what `discover` returned, with each subgroup's held-out figures; None if the
        rows have one class.
    """

    positive: Class = None
    top: Cap = None
    max_length: Count = 3
    max_cuts: Count = 255
    keep_duplicates: bool = False
    random_state: Seed = 0

    def fit(  # type: ignore[override]
        self,
        X: Frame,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Weights are relative. Rows with the same value in `groups` count as one case."""
        task = self._task(X, y, sample_weight, groups)
        self.discovery_ = found = None
        if len(task.target.classes) > 1:
            settings = {own.name: getattr(self, own.name) for own in fields(SubgroupClassifier)}
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "left out", RulelabWarning)  # said just above
                self.discovery_ = found = discover(
                    X, y, numeric=False, sample_weight=sample_weight, groups=groups, **settings
                )
        rules = found.rules.rules if found else ()
        self.rules_ = RuleModel.counted(rules, task, "averaged-probabilities").profiled(task)
        if found is not None and not found:
            warn(f"{found.summary} So every row gets the class shares of all rows")
        elif found and (bare := [c for c in found.targets if all(r.label != c for r in rules)]):
            warn(f"{type(self).__name__} confirmed no subgroup for the class(es) {listing(bare)}")
        return self
