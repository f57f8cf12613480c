"""Published figures beside measured ones, data set by data set."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from scipy import stats

from rulelab.comparison.pairs import against_baseline
from rulelab.comparison.study import Score
from rulelab.papers.evidence import Sides, average, means, measure_of
from rulelab.papers.pages.blocks import GREY, figure, named
from rulelab.reports.tables.scores import ARROWS
from rulelab.text.tables import Shown, TextTable

NOISE = (
    "**Bold†** marks a measured figure that differs from the published one by more than the fold "
    "noise: the 95% range for the gap between two means of folds that vary as ours do, plus the "
    "paper's rounding. The published deviations are not used, as [many cannot be right](errata.md)."
)
_PRINTED_DIGITS = {"COV": 2, "SUP": 2, "SIZE": 1, "SIG": 1, "WRACC": 3, "ACC": 2, "AUC": 1}
_MARKERS = "o^sD"


class Pair(NamedTuple):
    metric: str
    algorithm: str
    dataset: str
    published: Score
    measured: Score

    @property
    def differs(self) -> bool:
        if self.measured.mean is None or self.published.mean is None:
            return False
        n = sum(not math.isnan(value) for value in self.measured.folds.values())
        noise = stats.t.ppf(0.975, max(n - 1, 1)) * (self.measured.sd or 0) * math.sqrt(2 / n)
        rounding = 0.5 * 10 ** -_PRINTED_DIGITS[self.metric]
        return abs(self.measured.mean - self.published.mean) > noise + rounding


def pairs(sides: Sides, metric: str | None = None) -> Iterator[Pair]:
    for key, published in sides.published.results.items():
        measured = sides.measured.results.get(key)
        if measured and measured.mean is not None and metric in (None, key[0]):
            yield Pair(*key, published, measured)


def shared(sides: Sides, metric: str) -> list[str]:
    """The data sets on which all of the paper's algorithms have a figure on both sides."""
    both = [set(s.shared_datasets(measure_of(metric), sides.published.algorithms)) for s in sides]
    return [name for name in sides.published.datasets if all(name in own for own in both)]


def beside_table(sides: Sides, metric: str, title: str, extra: Sequence[str] = ()) -> TextTable:
    """`extra` are measured algorithms with no published column."""
    measured, published = sides
    labels = published.algorithms
    differing = {(pair.algorithm, pair.dataset) for pair in pairs(sides, metric) if pair.differs}
    has_marks = any(result.mark for result in published.results.values())
    comparisons = against_baseline(measured, measure_of(metric)) if has_marks else []
    marks = {comparison.algorithm: comparison.marks or {} for comparison in comparisons}

    def theirs(label: str, dataset: str) -> Shown:
        result = published.results[metric, label, dataset]
        return Shown(f"{ARROWS.get(result.mark, '')}{result.mean:g}±{result.sd:g}")

    def ours(label: str, dataset: str) -> Shown:
        result = measured.results.get((metric, label, dataset))
        if result is None or result.mean is None:
            return Shown("failed" if (dataset, label) in measured.failed else "not run")
        digits, differs = _PRINTED_DIGITS[metric], (label, dataset) in differing
        arrow = ARROWS.get(str(marks.get(label, {}).get(dataset)), "")
        text = f"{arrow}{result.mean:z.{digits}f}±{result.sd or 0:.{digits}f}{'†' * differs}"
        return Shown(text, bold=differs)

    rows: list[list] = [
        [name, *(side(label, name) for label in labels for side in (theirs, ours))]
        + [ours(label, name) for label in extra]
        for name in means(published, metric, labels[0])
    ]
    columns = [(study, label) for label in labels for study in (published, measured)]
    columns += [(measured, label) for label in extra]
    names = shared(sides, metric)
    averages = [figure(metric, average(study, metric, label, names)) for study, label in columns]
    header = [
        f"{named(a)} {'measured' if study is measured else 'published'}" for study, a in columns
    ]
    return TextTable(["data set", *header], [*rows, [f"mean of {len(names)}", *averages]], title)


def plot_beside(axes: Axes, sides: Sides, metric: str, title: str) -> None:
    """A point for each algorithm and data set, hollow where the two agree within the noise."""
    found = list(pairs(sides, metric))
    labels = sorted(sides.published.algorithms, key=lambda label: label != "prie")
    for index, label in enumerate(labels):
        own, colour = [pair for pair in found if pair.algorithm == label], f"C{index}"
        x, y = ([p[side].mean for p in own] for side in (3, 4))  # type: ignore[union-attr]
        faces = [colour if pair.differs else "none" for pair in own]
        style = {"marker": _MARKERS[index], "edgecolors": colour, "linewidths": 0.8}
        axes.scatter(x, y, 16, facecolors=faces, **style)  # type: ignore[arg-type]
        axes.plot([], [], _MARKERS[index], color=colour, markersize=4, label=named(label))
    if metric in ("SIZE", "SIG") and found:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    limits = min(ends), max(ends)
    axes.plot(limits, limits, color=GREY, linewidth=0.6, zorder=0)
    axes.set(title=title, xlabel="published", ylabel="measured", xlim=limits, ylim=limits)
