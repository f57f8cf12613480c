"""How many rules and conditions someone else's model has, counted as rulelab's own are.

The default rule, or an intercept, is left out. A tree has a rule for each leaf, and all the tests
of one column in a rule are one condition, as a range or a list of values is.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from rulelab.evaluation.prediction import ModelSize
from rulelab.rules.model import RuleModel

# The table's column behind each column that the model was given; empty if they are the same.
Origins = Sequence[Hashable]


def size_of(model: Any, origins: Origins = ()) -> ModelSize | None:
    if callable(getattr(model, "model_size", None)):
        return _declared(model.model_size())
    if isinstance(rules := getattr(model, "rules_", None), RuleModel):
        return ModelSize(len(rules), sum(len(rule.conditions) for rule in rules))
    for cls in type(model).__mro__:
        if count := _COUNTERS.get((cls.__module__.partition(".")[0], cls.__name__)):
            return count(model, origins)
    return None


def _declared(size: Any) -> ModelSize | None:
    if size is None:
        return None
    counts = np.asarray(size)
    if counts.shape != (2,) or counts.dtype.kind not in "iuf" or any(counts % 1) or any(counts < 0):
        raise ValueError(f"model_size() gave {size!r:.60}, not two counts: rules, conditions")
    return ModelSize(*map(int, counts))


def _of_bodies(bodies: Iterable[Iterable[int]], origins: Origins) -> ModelSize:
    """Each body is the columns that a rule tests."""
    lengths = [len({origins[at] if origins else at for at in body}) for body in bodies]
    return ModelSize(int(np.count_nonzero(lengths)), sum(lengths))


def _paths(roots: Iterable[Any], split: Callable[[Any], tuple | None]) -> Iterable[tuple[int, ...]]:
    """The columns tested on the way to each leaf. `split` gives a node's column and children."""
    pending: list[tuple[Any, tuple[int, ...]]] = [(root, ()) for root in roots]
    while pending:
        node, path = pending.pop()
        if parts := split(node):
            pending += [(child, (*path, parts[0])) for child in parts[1:]]
        else:
            yield path


def _tree(model: Any, origins: Origins) -> ModelSize:
    nodes = model.tree_
    splits = np.column_stack([nodes.feature, nodes.children_left, nodes.children_right]).tolist()
    origins = origins if len(origins) == nodes.n_features else ()
    return _of_bodies(_paths([0], lambda at: splits[at] if splits[at][1] > 0 else None), origins)


def _figs(model: Any, origins: Origins) -> ModelSize:
    paths = _paths(model.trees_, lambda node: node.left and (node.feature, node.left, node.right))
    return _of_bodies(paths, origins if len(origins) == model.n_features else ())


def _rule_fit(model: Any, origins: Origins) -> ModelSize:
    """A linear term counts as a rule of one condition."""
    rules = model.rules_without_feature_names_
    places = {name: place for place, name in enumerate(model.feature_placeholders)}
    bodies = [[places[name] for name, _ in rule.agg_dict] for rule in rules]
    linear = model.coef[: len(model.coef) - len(rules)]
    bodies += [[place] for place, weight in enumerate(linear) if weight]
    return _of_bodies(bodies, origins if len(origins) == len(places) else ())


def _binned_card(model: Any, origins: Origins) -> ModelSize:
    """A bin that holds rows is a rule of one condition. But as on rulelab's card, each column has a
    base band, whose points could go to the intercept."""
    bins = model.table(style="detailed").query("Count > 0")
    bases = bins.groupby(["Variable", "Points"]).size().groupby("Variable").max().sum()
    rules = int(len(bins) - bases)
    return ModelSize(rules, rules)


def _rule_kit(model: Any, origins: Origins) -> ModelSize:
    rules = model.model._java_object
    names = [str(column.getName()) for column in rules.getTrainingHeader().getAttributes()]
    tested = (rule.getPremise().getAttributes() for rule in rules.getRules())
    bodies = ([names.index(str(name)) for name in body] for body in tested)
    return _of_bodies(bodies, origins if len(origins) == len(names) else ())


def _pipeline(model: Any, origins: Origins) -> ModelSize | None:
    return size_of(model[-1], origins if _keeps_columns(model, len(origins)) else ())


def _keeps_columns(pipeline: Any, width: int) -> bool:
    """As a scaler does, and a selector or a projection does not."""
    names = [f"x{place}" for place in range(width)]
    try:
        names = list(getattr(pipeline, "feature_names_in_", names))
        return len(pipeline) == 1 or list(pipeline[:-1].get_feature_names_out(names)) == names
    except (AttributeError, ValueError):
        return False


def _one_for_each_class(model: Any, origins: Origins) -> ModelSize | None:
    sizes = [size_of(each, origins) for each in model.estimators_]
    known = [size for size in sizes if size is not None]
    return ModelSize(*map(sum, zip(*known, strict=True))) if known == sizes else None


_COUNTERS: dict[tuple[str, str], Callable[[Any, Origins], ModelSize | None]] = {
    ("imodels", "FastRiskScoreClassifier"): lambda m, _: ModelSize(len(m.points_), len(m.points_)),
    ("imodels", "FIGS"): _figs,
    ("imodels", "FIGSCV"): lambda model, origins: size_of(model.figs, origins),
    ("imodels", "RuleFit"): _rule_fit,
    ("optbinning", "Scorecard"): _binned_card,
    ("rulekit", "BaseOperator"): _rule_kit,
    ("sklearn", "BaseSearchCV"): lambda model, origins: size_of(model.best_estimator_, origins),
    ("sklearn", "DecisionTreeClassifier"): _tree,
    ("sklearn", "DecisionTreeRegressor"): _tree,
    ("sklearn", "OneVsOneClassifier"): _one_for_each_class,
    ("sklearn", "OneVsRestClassifier"): _one_for_each_class,
    ("sklearn", "Pipeline"): _pipeline,
    ("sksurv", "SurvivalTree"): _tree,
}
