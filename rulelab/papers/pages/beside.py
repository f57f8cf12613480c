"""Published figures beside measured ones, data set by data set."""

from collections.abc import Sequence

from rulelab.comparison.pairs import against_baseline
from rulelab.evaluation.measures import MEASURES
from rulelab.papers.blocks import figure, named
from rulelab.papers.evidence import Sides
from rulelab.papers.published import PRINTED_DIGITS
from rulelab.reports.tables.scores import ARROWS
from rulelab.text.tables import Shown, TextTable

PLOT_KEY = "A point is one algorithm on one data set; it is filled if beyond the fold noise."
NOISE = (
    "**Bold†** marks a measured figure that differs from the published one by more than the fold "
    "noise: the 95% range for the gap between two means of folds that vary as ours do, plus the "
    "paper's rounding. The published deviations are not used, as [many cannot be right](errata.md)."
)


def beside_table(sides: Sides, metric: str, title: str, extra: Sequence[str] = ()) -> TextTable:
    """`extra` are measured algorithms with no published column."""
    measured, published = sides
    labels = published.algorithms
    differing = {(pair.algorithm, pair.dataset) for pair in sides.pairs(metric) if pair.differs}
    has_marks = any(result.mark for result in published.results.values())
    comparisons = against_baseline(measured, MEASURES[metric]) if has_marks else []
    marks = {comparison.algorithm: comparison.marks for comparison in comparisons}

    def theirs(label: str, dataset: str) -> Shown:
        result = published.results[metric, label, dataset]
        return Shown(f"{ARROWS.get(result.mark, '')}{result.mean:g}±{result.sd:g}")

    def ours(label: str, dataset: str) -> Shown:
        result = measured.results.get((metric, label, dataset))
        if result is None or result.mean is None:
            return Shown("failed" if (dataset, label) in measured.failed else "not run")
        digits, differs = PRINTED_DIGITS[metric], (label, dataset) in differing
        arrow = ARROWS.get(marks.get(label, {}).get(dataset, ""), "")
        text = f"{arrow}{result.mean:z.{digits}f}±{result.sd or 0:.{digits}f}{'†' * differs}"
        return Shown(text, bold=differs)

    rows: list[list] = [
        [name, *(side(label, name) for label in labels for side in (theirs, ours))]
        + [ours(label, name) for label in extra]
        for name in published.means(metric, labels[0])
    ]
    columns = [(study, label) for label in labels for study in (published, measured)]
    columns += [(measured, label) for label in extra]
    names = sides.shared(metric)
    averages = [figure(metric, study.average(metric, label, names)) for study, label in columns]
    side_of = {published: "published", measured: "measured"}
    header = [f"{named(label)} {side_of[study]}" for study, label in columns]
    return TextTable(["data set", *header], [*rows, [f"mean of {len(names)}", *averages]], title)
