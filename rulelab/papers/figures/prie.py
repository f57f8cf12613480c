"""The PRIE paper's Figures 2 to 4."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rulelab.data.catalogue import load_dataset
from rulelab.learners.prie import PRIE
from rulelab.learners.prie.hull import constraint_line, estimate
from rulelab.papers.blocks import Block, Files
from rulelab.papers.figures import GREY, panels, picture, roc_space
from rulelab.papers.published import published_table
from rulelab.rules.model import RuleModel
from rulelab.text.tables import Shown, TextTable

_POSITIVE = "acc"
_EXAMPLE_RULE = 7


@cache
def _figure_2() -> tuple[pd.DataFrame, pd.Series, RuleModel]:
    """The rows that reach the figure's first rule, and the list that we learn from them."""
    X, y = load_dataset("car-binary")
    is_left = (X["persons"] != "2") & (X["safety"] != "low")
    X, y = X[is_left], y[is_left]
    return X, y, PRIE(positive=_POSITIVE).fit(X.drop(columns="buying"), y).rules_


def shared_with_figure_2() -> int:
    """How many of our first rules are the figure's first, in any order."""
    printed = published_table("prie-figure-2")["rule"].map(_tests).tolist()
    ours = [_tests(rule.body) for rule in _figure_2()[2]]
    return max(n for n in range(len(ours) + 1) if all(body in printed[:n] for body in ours[:n]))


def car_list(files: Files) -> list[Block]:
    """Figure 2: the printed list, the same rules counted again, and the list that we learn."""
    is_positive = load_dataset("car-binary")[1] == _POSITIVE
    printed, (X, y, model) = published_table("prie-figure-2"), _figure_2()
    recounted = _recounted(printed["rule"], X, y)
    learned = _recounted((rule.body for rule in model), X, y)

    with panels(files, "prie-figure-2", 1, 2) as (left, right):
        roc_space(left, "Figure 2: the paper's list")
        thin = {"markersize": 6, "linewidth": 0.8, "markerfacecolor": "white"}
        left.plot(*_prefixes(printed).T, "o-", label="as printed", **thin)  # type: ignore[arg-type]
        left.plot(*_prefixes(recounted).T, "x", markersize=3.5, label="recounted")
        for number, point in enumerate(_prefixes(printed)[1:-1], 1):
            offset = (7, -7) if number % 2 or point[0] < 0.1 else (-7, 5)  # or they would touch
            left.annotate(str(number), point, offset, textcoords="offset points", ha="center")
        left.legend(loc="lower right")
        roc_space(right, "Our list, without buying")
        right.plot(*_prefixes(learned).T, "o-", markersize=4)

    tp, fp = printed.loc[: _EXAMPLE_RULE - 1, ["TP", "FP"]].sum()
    rows = [
        [at + 1, printed["rule"][at], *(_slashed(each, at) for each in (printed, recounted))]
        + ([model[at].body, _slashed(learned, at)] if at < len(model) else [None, None])
        for at in range(len(printed))
    ]
    header = ["#", "The paper's rule", "TP/FP printed", "recounted", "Our rule", "TP/FP"]
    return [
        picture("prie-figure-2", "ROC curves of the rule lists for car"),
        f"The printed list starts from {printed['P'][0]} positive and {printed['N'][0]} negative "
        f"rows, but car has {is_positive.sum()} and {(~is_positive).sum():,}. Without "
        f"`persons = 2` and `safety = low` it has {recounted['P'][0]} and {recounted['N'][0]}. "
        "So we take the figure for a training fold's list, less two leading rules, and recount "
        f"it on those rows. From the printed counts, rule {_EXAMPLE_RULE} scores {tp}/{tp + fp} = "
        f"{tp / (tp + fp):.2f}, which is what `rule_score: cumulative` computes.",
        "The figure never tests `buying`. On the same rows without that column, and with "
        f"`positive: {_POSITIVE}`, PRIE's first {shared_with_figure_2()} rules are the figure's. "
        "Rules that cover as many rows tie, and may stand in either order. "
        "So we infer that the paper's car data lacked it.",
        TextTable(header, rows),
    ]


def geometry(files: Files) -> list[Block]:
    """Figures 3 and 4: the paper's examples, put through the functions that the search uses."""
    with panels(files, "prie-figures-3-4", 1, 2) as (left, right):
        words = _estimates(left), _constraint(right)
    return [picture("prie-figures-3-4", "The estimate of a conjunction; a constraint line"), *words]


def _tests(body: str) -> dict[str, str]:
    return dict(test.split(" = ") for test in body.split(" and "))


def _slashed(counts: pd.DataFrame, at: int) -> Shown:
    return Shown(f"{counts['TP'][at]}/{counts['FP'][at]}")


def _recounted(bodies: Iterable[str], X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    kinds = y == _POSITIVE, y != _POSITIVE
    left, rows = np.ones(len(X), dtype=bool), []
    for body in bodies:
        tests = _tests(body)
        taken = left & (X[list(tests)].astype(str) == pd.Series(tests)).all(axis=1).to_numpy()
        rows.append([(part & kind).sum() for part in (taken, left) for kind in kinds])
        left &= ~taken
    return pd.DataFrame(rows, columns=["TP", "FP", "P", "N"])


def _prefixes(counts: pd.DataFrame) -> np.ndarray:
    rates = counts[["FP", "TP"]].cumsum().to_numpy() / counts.loc[0, ["N", "P"]].to_numpy(float)
    return np.vstack([(0, 0), rates, (1, 1)])


def _estimates(axes: Axes) -> str:
    roc_space(axes, "Figure 3: where α and β should land")
    alpha, beta = (0.6, 0.85), (0.35, 0.7)
    optimisms = {"γI": 0.0, "γE": 0.5, "γO": 1.0}
    points = {name: estimate(alpha, beta, optimism) for name, optimism in optimisms.items()}
    axes.plot(*zip(*points.values(), strict=True), "o:", color="C1")
    axes.plot(*zip(alpha, beta, strict=True), "o", color="C0")
    for name, point in {"α": alpha, "β": beta, **points}.items():
        axes.annotate(name, point, (5, 5), textcoords="offset points")
    found = (f"({x:.3f}, {y:.3f}) at optimism {optimisms[n]:g}" for n, (x, y) in points.items())
    return (
        f"The conjunction of α = {alpha} and β = {beta} is expected at {', '.join(found)}. "
        "The paper gives the first as (0.21, 0.595)."
    )


def _constraint(axes: Axes) -> str:
    roc_space(axes, "Figure 4: a constraint line")
    rule, segment = (0.35, 0.6), ((0.1, 0.3), (0.4, 0.6))
    slope, intercept = np.polyfit(*segment, 1).tolist()
    start, half = (constraint_line(rule, x, slope, intercept, 0.0) for x in (0.0, 0.5))
    rise = 2 * (half - start)
    axes.plot(*segment, "o-", label="hull segment")
    axes.plot(*rule, "s", label="rule a")
    axes.plot([0, 1], [start, start + rise], "--", label="constraint line")
    axes.fill([0, (1 - start) / rise, 0], [start, 1, 1], color=GREY, alpha=0.2, linewidth=0)
    axes.text(0.04, 0.92, "worth joining with a")
    axes.legend(loc="lower right")
    return (
        f"To extend the segment, a rule joined with a = {rule} must lie above "
        f"y = {rise:.2f}x + {start:.2f} (Eq. 7). The paper gives y = 0.58x + 0.5."
    )
