"""The curves of a run's report: against size, and against each axis of its config."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from matplotlib.figure import Figure

from rulelab.comparison.curves import AXES, Against, curve
from rulelab.comparison.labels import parsed
from rulelab.comparison.study import Study
from rulelab.errors import InputError
from rulelab.evaluation.measures import Measure
from rulelab.reports.figures import figure_bytes
from rulelab.reports.figures.curves import COLUMN, PAGE, curve_figure
from rulelab.reports.tables.curves import curve_table
from rulelab.text.tables import TextTable


class CurveView(NamedTuple):
    title: str
    wide: str
    narrow: str  # for a phone, where the wide one's text would be too small
    caption: str
    table: TextTable


def curve_views(study: Study, measure: Measure) -> Iterator[CurveView]:
    for title, against in _subjects(study, measure):
        with suppress(InputError):  # no data set has them all, as the tables show
            drawn = curve(study, measure, against)
            wide, narrow = (curve_figure(drawn, width, False) for width in (PAGE, COLUMN))
            caption = " ".join(drawn.caption)
            yield CurveView(title, embedded(wide), embedded(narrow), caption, curve_table(drawn))


def embedded(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(figure_bytes(figure, 'svg')).decode()}"


def _subjects(study: Study, measure: Measure) -> Iterator[tuple[str, Against]]:
    sizes = {m.name: m for m in study.measures if m != measure and study.measured(m)}
    for name in filter(sizes.__contains__, ("SIZE", "CONDITIONS")):
        yield f"{name.title()} against {measure.name}", sizes[name]
    for name, axis in AXES.items():
        if len({parsed(label).settings.get(name) for label in study.algorithms} - {None}) > 1:
            yield f"{measure.name} against {axis.title}", name
