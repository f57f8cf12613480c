"""The pictures of any list of rules: points in ROC space, overlap, and growth."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rulelab.evaluation.leading import CHANCE, heading
from rulelab.reports.html.plots import Axis, Plot, Point
from rulelab.rules.html import ClassCounts, body_cell
from rulelab.rules.lines import RuleLine
from rulelab.statistics.intervals import Estimate
from rulelab.text.markup import blue
from rulelab.text.tables import Marked, TextTable, percent

_MOST_NUMBERED = 20
_MOST_OVERLAPS = 15
_MOST_PANELS = 24
_MOST_SIZES = 16


def roc_points(classes: ClassCounts, lines: Sequence[RuleLine]) -> Iterator[Point]:
    """Each rule in ROC space: for the class in focus, or else for its own."""
    for place, line in enumerate(lines):
        target = line.head if classes.focus is None else classes.focus
        positives, others = classes.counts[target], classes.counts.sum() - classes.counts[target]
        if positives and others:
            y = line.counts[target] / positives
            x = (sum(line.counts) - line.counts[target]) / others
            hint = (
                f"{line.number}. {' and '.join(line.phrases)}: {percent(y)} of "
                f"{classes.names[target]}, {percent(x)} of the rest"
            )
            label = str(line.number) if place < _MOST_NUMBERED else ""
            yield Point(100 * x, 100 * y, label, hint, hollow=line.head != target)


def roc_panels(
    classes: ClassCounts, rules: Sequence[RuleLine], curves: dict[int, np.ndarray]
) -> list[Plot]:
    """For each class in `curves`, or the largest of very many, its curve and its rules."""
    largest = sorted(curves, key=lambda target: -classes.counts[target])[:_MOST_PANELS]
    plots = []
    for target in sorted(largest):
        name, side = classes.names[target], 320 if len(curves) == 1 else 160
        plot = Plot.roc(f"class {name}" if len(name) < 3 else name, side)
        plot.line(100 * curves[target])
        plot.scatter(roc_points(classes, [r for r in rules if target in (r.head, classes.focus)]))
        plots.append(plot)
    return plots


def overlap(covers: np.ndarray, weights: np.ndarray | None = None) -> list[list[float]]:
    """Of the rows of each of the first rules, the share that each other one covers too."""
    first = covers[:, :_MOST_OVERLAPS].T
    if len(first) < 2:
        return []
    both = np.array([[_size(a & b, weights) for b in first] for a in first])
    return (both / np.where(both.diagonal(), both.diagonal(), 1)[:, None]).tolist()


def _size(rows: np.ndarray, weights: np.ndarray | None) -> float:
    return int(np.count_nonzero(rows)) if weights is None else weights[rows].sum()


def overlap_table(
    shares: list[list[float]], bodies: Sequence[Sequence[str]], noun: str
) -> TextTable:
    """What `overlap` gave, beside the phrases of each rule."""

    def cell(share: float) -> Marked:
        text = f"{share:.0%}" if share >= 0.005 else "<1%" if share else "·"
        return Marked(text, kind="cell", style=f"background:{blue(0.6 * share)}")

    rows = []
    for at, (own, phrases) in enumerate(zip(shares, bodies, strict=False)):
        cells = [*map(cell, own)]
        cells[at] = Marked("", kind="cell", style="background:var(--wash)")
        rows.append([Marked(str(at + 1), kind="n number"), body_cell(phrases), *cells])
    return TextTable(["#", noun, *(str(at + 1) for at in range(len(rows)))], rows)


def growth_plot(
    what: str, area: Callable[[int], Estimate | None], most: int, metric: str = "AUC"
) -> Plot | None:
    """The `metric`, from 0 to 1, of the first so many rules, from none to `most`."""
    steps = range(1, most + 1) if most <= _MOST_SIZES else np.geomspace(1, most, _MOST_SIZES)
    areas = {size: area(size) for size in sorted({round(step) for step in steps})}
    known = [(0, CHANCE[metric]), *((size, 100 * auc.value) for size, auc in areas.items() if auc)]
    if len(known) < 3:
        return None
    sizes, percentages = zip(*known, strict=True)
    x = Axis.around(f"Number of {what}, from the first", sizes, whole=True)
    name = heading(metric)
    y = Axis.around(f"{name} (%)", percentages, True)
    plot = Plot(f"{name} by number of {what}", x, y, 320, 320)
    plot.line(known)
    plot.scatter(Point(size, auc, hint=f"{size}: {name} {auc:.1f}%") for size, auc in known[1:])
    return plot
