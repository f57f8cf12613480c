"""CART: scikit-learn's decision tree, as a rule for each leaf."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from sklearn.tree import DecisionTreeClassifier

from rulelab.data.table import Frame
from rulelab.data.task import Task
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import PerRow, Seed, Share
from rulelab.learners.trees import tree_rules
from rulelab.learners.trees.numbers import tree_encoder, tree_matrix
from rulelab.rules.model import RuleModel

_READABLE_LEAVES = 16  # about a screen of rules
_LARGEST = 2**30  # scikit-learn doubles some sizes, and keeps the depth in 32 bits
_Size = Annotated[int, Field(ge=1, le=_LARGEST)]


@dataclass(kw_only=True, eq=False, repr=False)
class CART(RuleLearner):
    """scikit-learn's decision tree, with a rule for each leaf.

    Parameters
    ----------
    max_leaf_nodes : the most rules; the best splits are made first. "auto" is 16, unless
        `max_depth` or `ccp_alpha` sets the size.
    max_depth : the most tests on the way to a leaf.
    min_samples_leaf : the fewest rows in a leaf. Above 1, a leaf must also weigh as much as that
        many average rows.
    ccp_alpha : prune each branch that lowers the impurity by less than this for each leaf.
    criterion : the impurity.
    random_state : chooses between equally good splits.
    """

    max_leaf_nodes: Annotated[int, Field(ge=2, le=_LARGEST)] | Literal["auto"] | None = "auto"
    max_depth: _Size | None = None
    min_samples_leaf: _Size = 5
    ccp_alpha: Share = 0.0
    criterion: Literal["gini", "entropy", "log_loss"] = "gini"
    random_state: Seed = 0

    def fit(  # type: ignore[override]
        self, X: Frame, y: ArrayLike, sample_weight: PerRow = None
    ) -> Self:
        """Weights are relative: their unit does not matter. Rules still count rows."""
        return self._fit(self._task(X, y, sample_weight))

    def learn(self, task: Task) -> RuleModel:
        encoder, tree = tree_encoder(task), self._tree(task)
        matrix = tree_matrix(encoder, task.table)
        weights = None if task.weights is None else task.weights / task.weights.max()
        with np.errstate(over="ignore", invalid="ignore"):  # it looks for gaps by summing
            tree.fit(matrix, task.y, weights)
        if tree.get_n_leaves() == 1:
            return RuleModel.counted([], task, "first-match")
        return tree_rules(tree, encoder, task, numbered=True)

    def _tree(self, task: Task) -> DecisionTreeClassifier:
        leaves = self.max_leaf_nodes
        if leaves == "auto":
            leaves = None if self.max_depth or self.ccp_alpha else _READABLE_LEAVES
        # Or light rows would make up the number, in a leaf that one heavy row decides.
        is_weighed = task.weights is not None and self.min_samples_leaf > 1
        least_share = min(self.min_samples_leaf / task.n_rows, 0.5) * (1 - 1e-9)
        return DecisionTreeClassifier(
            max_leaf_nodes=leaves,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            min_weight_fraction_leaf=least_share if is_weighed else 0.0,
            ccp_alpha=self.ccp_alpha,
            criterion=self.criterion,
            random_state=self.random_state,
        )
