"""The APRIORI-SD paper's Figures 2, 3, 5, 6 and 10, as contours of the quality functions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rulelab.engine import heuristics
from rulelab.papers.blocks import Block, Files
from rulelab.papers.figures import panels, picture, roc_space
from rulelab.papers.published import published_table
from rulelab.rules.frames import wracc

WEIGHTS = {"1": (1, "solid"), "1/2": (1 / 2, "dashed"), "1/3": (1 / 3, "dotted")}
_ROWS = 5940


def weighted_quality(
    fp_rate: Any, tp_rate: Any, prior: float, positive: float = 1, negative: float = 1
) -> Any:
    """Eq. 4, when each positive row weighs `positive` and each negative one `negative`."""
    positives, negatives = positive * prior, negative * (1 - prior)
    correct, total = tp_rate * positives, positives + negatives
    return wracc(correct, correct + fp_rate * negatives, prior * total, total)


def isometrics(files: Files) -> list[Block]:
    """Add the pictures, and give the Markdown that shows them."""
    prior = published_table("apriori-sd-table-5")["train"][0] / 100
    x, y = np.meshgrid(*[np.linspace(0, 1, 3)] * 2)  # the lines are straight
    with panels(files, "apriori-sd-figures-2-10", 1, 2) as (plain, binomial):
        roc_space(plain, "Figure 2: WRAcc")
        _labelled(plain, x, y, weighted_quality(x, y, prior), np.arange(0, 0.21, 0.04))
        roc_space(binomial, "Figure 10: SubgroupMiner's binomial test")
        _binomial(binomial, prior)
    with panels(files, "apriori-sd-figures-3-5-6", 1, 3) as (third, fifth, sixth):
        roc_space(third, "Figure 3: positives weighted")
        roc_space(fifth, "Figure 5: negatives weighted")
        roc_space(sixth, "Figure 6: negatives, with Eq. 6")
        for index, (name, (weight, line)) in enumerate(WEIGHTS.items()):
            ink, widths = f"C{index}", [2.2, 0.9, 0.9]
            negatives = weighted_quality(x, y, prior, negative=weight)
            for axes, values in [
                (third, weighted_quality(x, y, prior, positive=weight)),
                (fifth, negatives),
                (sixth, negatives - weighted_quality(1, 1, prior, negative=weight)),
            ]:
                levels = values.max() * np.array([0, 1 / 3, 2 / 3])
                axes.contour(x, y, values, levels, colors=ink, linestyles=line, linewidths=widths)
            third.plot([], [], color=ink, linestyle=line, label=f"weight {name}")
        third.legend(loc="lower right")
    return [
        f"Each line joins subgroups of equal quality, for a class with {prior:.0%} of "
        f"{_ROWS:,} rows, as in the paper's traffic data. The thick line is quality 0.",
        picture("apriori-sd-figures-2-10", "Isometrics of WRAcc and of the binomial test"),
        "Eq. 4 when all rows of one kind have the same lowered weight. The thin lines are at "
        "one and two thirds of the highest quality.",
        picture("apriori-sd-figures-3-5-6", "Isometrics of Eq. 4 under three weightings"),
    ]


def _binomial(axes: Axes, prior: float) -> None:
    positives = round(prior * _ROWS)
    test = heuristics.binomial(positives, _ROWS)
    x, y = np.meshgrid(*[np.linspace(1e-6, 1 - 1e-6, 61)] * 2)
    z = np.vectorize(lambda p, n: heuristics.quality.py_func(test, p, n))
    _labelled(axes, x, y, z(y * positives, x * (_ROWS - positives)), np.arange(0, 70, 10))


def _labelled(
    axes: Axes, x: np.ndarray, y: np.ndarray, values: np.ndarray, levels: np.ndarray
) -> None:
    axes.plot([0, 1], [0, 1], color="C0", linewidth=2.2)
    lines = axes.contour(x, y, values, levels[1:], colors="C0", linewidths=0.9)
    across = np.linspace(0.5, 0, len(levels) + 1)[1:-1]  # on the way to the corner (0, 1)
    axes.clabel(lines, fmt="%g", fontsize=8, manual=list(zip(across, 1 - across, strict=True)))
