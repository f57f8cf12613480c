"""How any list of rules is shown: class shares as bars, points in ROC space, and overlap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rulelab.data.positive import class_index, rarest
from rulelab.data.values.labels import as_text
from rulelab.reports.figures import COLOURS
from rulelab.reports.html.plots import Axis, Plot, Point
from rulelab.statistics.intervals import Estimate
from rulelab.text.shares import percent

_REST = "#C9CED6"
_MOST_COLOURED = 6
_MOST_NUMBERED = 20
_MOST_OVERLAPS = 15
_MOST_PANELS = 24
_MOST_SIZES = 16


class RuleRow(NamedTuple):
    """`head` indexes the classes, and `counts` has the rows of each, or their weight."""

    number: int
    conditions: Sequence[str]
    head: int
    counts: np.ndarray
    says: str = ""  # its probability, weight or points
    rows: int | None = None  # where `counts` are weights
    recurred: str = ""  # such as "4 of 5"
    aside: str = ""
    joins_next: bool = False  # as the bands of one column do


@dataclass(frozen=True)
class ClassCounts:
    """The classes and their rows. Of two, `focus` is the one that ROC curves call positive."""

    names: Sequence[str]
    counts: np.ndarray
    focus: int | None

    @classmethod
    def of(cls, labels: Sequence[Any], counts: Any, positive: Any = None) -> "ClassCounts":
        names = [as_text(label) for label in labels]
        focus = rarest(counts) if positive is None else class_index(names, positive)
        return cls(names, np.asarray(counts), focus if len(names) == 2 else None)

    @property
    def legend(self) -> list[tuple[str, str]]:
        """(name, colour) for the parts of a bar."""
        if len(self.names) > _MOST_COLOURED:
            return [("the rule's class", COLOURS[0]), ("other classes", _REST)]
        return [(name, colour) for name, colour, _ in self.bar(self.counts, 0)]

    def bar(self, counts: np.ndarray, head: int) -> list[tuple[str, str, float]]:
        """(name, colour, rows) for each part."""
        if self.focus is not None:
            parts = [(self.focus, COLOURS[0]), (1 - self.focus, _REST)]
        elif len(self.names) <= _MOST_COLOURED:
            parts = list(enumerate(COLOURS[: len(self.names)]))
        else:
            rest = ("other classes", _REST, (counts.sum() - counts[head]).item())
            return [(self.names[head], COLOURS[0], counts[head].item()), rest]
        return [(self.names[index], colour, counts[index].item()) for index, colour in parts]

    def points(self, rules: Sequence[RuleRow]) -> Iterator[Point]:
        """Each rule in ROC space: for the class in focus, or else for its own."""
        for place, rule in enumerate(rules):
            target = rule.head if self.focus is None else self.focus
            positives, others = self.counts[target], self.counts.sum() - self.counts[target]
            if positives and others:
                y = rule.counts[target] / positives
                x = (rule.counts.sum() - rule.counts[target]) / others
                hint = (
                    f"{rule.number}. {' and '.join(rule.conditions)}: {percent(y)} of "
                    f"{self.names[target]}, {percent(x)} of the rest"
                )
                label = str(rule.number) if place < _MOST_NUMBERED else ""
                yield Point(100 * x, 100 * y, label, hint, hollow=rule.head != target)


def roc_panels(
    classes: ClassCounts, rules: Sequence[RuleRow], curves: dict[int, np.ndarray]
) -> list[Plot]:
    """For each class in `curves`, or the largest of very many, its curve and its rules."""
    largest = sorted(curves, key=lambda target: -classes.counts[target])[:_MOST_PANELS]
    plots = []
    for target in sorted(largest):
        name = classes.names[target]
        plot = Plot.roc(
            f"class {name}" if len(name) < 3 else name, 320 if len(curves) == 1 else 160
        )
        plot.line(100 * curves[target])
        plot.scatter(classes.points([r for r in rules if target in (r.head, classes.focus)]))
        plots.append(plot)
    return plots


def overlap(covers: np.ndarray, weights: np.ndarray | None = None) -> list[list[float]]:
    """Of the rows of each of the first rules, the share that each other one covers too."""
    first = covers[:, :_MOST_OVERLAPS].T
    if len(first) < 2:
        return []
    size: Any = np.count_nonzero if weights is None else lambda rows: weights[rows].sum()
    both = np.array([[size(a & b) for b in first] for a in first])
    return (both / np.where(both.diagonal(), both.diagonal(), 1)[:, None]).tolist()


def growth_plot(what: str, area: Callable[[int], Estimate | None], most: int) -> Plot | None:
    """The AUC of the first so many rules, from none to `most`."""
    steps = range(1, most + 1) if most <= _MOST_SIZES else np.geomspace(1, most, _MOST_SIZES)
    areas = {size: area(size) for size in sorted({round(step) for step in steps})}
    known = [(0, 50.0), *((size, 100 * auc.value) for size, auc in areas.items() if auc)]
    if len(known) < 3:
        return None
    sizes, percentages = zip(*known, strict=True)
    x = Axis.around(f"Number of {what}, from the first", sizes, whole=True)
    plot = Plot(f"AUC by number of {what}", x, Axis.around("AUC (%)", percentages, True), 320, 320)
    plot.line(known)
    plot.scatter(Point(size, auc, hint=f"{size}: AUC {auc:.1f}%") for size, auc in known[1:])
    return plot
