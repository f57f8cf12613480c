"""The numbers that a curve draws."""

from rulelab.comparison.curves import ScoreCurve
from rulelab.comparison.study import name_of
from rulelab.evaluation.measures import Measure
from rulelab.text.tables import Shown, TextTable, number


def curve_table(drawn: ScoreCurve, flat: bool = False) -> TextTable:
    """The figure's numbers, a row for each point or level line."""
    measure, against = drawn.measure, drawn.against
    points = [point for line in drawn.lines for point in line.points]
    measure = measure.sized([point.mean for point in points])
    if isinstance(against, Measure):
        against = against.sized([point.x or 0 for point in points])
    rows: list[list] = []
    breaks = []
    for line in drawn.lines:
        breaks += [len(rows)] if len(line.points) > 1 else []
        for label, x, mean, margin in line.points:
            ends = (None, None) if margin is None else (mean - margin, mean + margin)
            figures = [number(value, measure.digits) for value in (mean, *ends)]
            across = number(x, against.digits) if isinstance(against, Measure) else x
            if flat:
                names = [measure.name, name_of(against), line.name, label, drawn.size]
                rows.append([*names, across, *figures])
            else:
                rows.append([label, Shown("–") if x is None else across, *figures])
        breaks += [len(rows)] if len(line.points) > 1 else []
    header = ["algorithm", name_of(against), measure.name]
    if flat:
        header = ["metric", "against", "line", "algorithm", "datasets", "x", "mean"]
    return TextTable(
        [*header, "low", "high"],
        rows,
        f"{measure.name} against {name_of(against)}",
        drawn.caption + drawn.notes,
        sorted(set(breaks) - {0, len(rows)}),
        key=drawn.key,
    )
