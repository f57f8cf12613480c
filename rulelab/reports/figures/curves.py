"""A curve as a figure for a paper. Marker and dashes tell lines apart without colour."""

import math
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rulelab.comparison.curves import AXES, Against, CurveLine, ScoreCurve, curves
from rulelab.comparison.study import Study, name_of
from rulelab.errors import InputError
from rulelab.evaluation.measures import Measure
from rulelab.reports.figures import INK, drawing, save_figure
from rulelab.reports.figures.scale import Scale
from rulelab.sequences import distinct
from rulelab.text.controls import one_line
from rulelab.text.markup import COLOURS

COLUMN, PAGE = 3.3, 6.8  # widths in inches
_LEFT, _BETWEEN, _ABOVE, _BELOW = 0.48, 0.15, 0.24, 0.42  # round the panels, in inches
_LINE = 0.14  # inches for each further line of an axis's title
_LETTERS_PER_INCH = 16  # of the legend
_MOST_BANDS, _MOST_LAYERS = 6, 1.5  # more would hide each other, so they become bars
_CROWD = len(COLOURS)  # more lines than this take the page's width, and further colours
_MOST_BESIDE = 22  # names in a legend that is no taller than the panel
_MORE_COLOURS = ("#6A3D9A", "#8C510A", "#8A9A1B", "#B2182B", "#808080", "#E7298A")
_MARKERS = "os^DvPX<>p*h"
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (3, 1, 1, 1, 1, 1), (2, 2.5))

Style = dict[str, Any]


def save_curve(study: Study, against: Against, path: Path) -> None:
    """Write the curve of the study's one measure, in the format that the suffix names."""
    if len([m for m in study.measures if m.name != name_of(against)]) > 1:
        raise InputError("a curve shows one measure. Choose it with --metric")
    save_figure(curve_figure(curves(study, against)[0]), path)


def curve_figure(curve: ScoreCurve, width: float | None = None, captioned: bool = True) -> Figure:
    """A panel of few lines fills a paper's column, and all else its page, unless given `width`."""
    count, styles = len(curve.panels), _styles(curve.lines)
    is_crowded = len(styles) > _CROWD
    width = width or (COLUMN if count == 1 and not is_crowded else PAGE)
    aside = _legend_width(styles) if is_crowded and count == 1 and width > COLUMN else 0
    columns = 1 if width <= COLUMN else 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    across = (width - _LEFT - _BETWEEN * (columns - 1) - 0.05 - aside) / columns
    down = 4.0 if aside else min(max(0.75 * across, 1.7), 2.9)
    xs = [point.x for line in curve.lines for point in line.points if point.x is not None]
    scale = Scale.of(xs, isinstance(curve.against, str))
    x_title = _wrapped(_title(curve.against) + ", log scale" * scale.is_log, across)
    below = _BELOW + _LINE * x_title.count("\n")
    height = rows * (_ABOVE + down + below)
    banded = all(_has_room(lines, _limits(curve)) for lines in curve.panels.values())
    with drawing(width, height, small=True) as figure:
        for at, (title, lines) in enumerate(curve.panels.items()):
            row, column = divmod(at, columns)
            left = _LEFT + column * (across + _BETWEEN)
            bottom = (rows - 1 - row) * (_ABOVE + down + below) + below
            axes = figure.add_axes((left / width, bottom / height, across / width, down / height))
            _frame(axes, curve, scale, across)
            axes.set_title(one_line(title), fontsize=8, pad=4)
            axes.set_xlabel(x_title)
            if column == 0:
                axes.set_ylabel(_wrapped(_title(curve.measure), down))
            axes.tick_params(labelleft=column == 0)
            levels = [line for line in lines if line.is_level]
            for line in lines:
                if line.is_level:
                    _level(axes, line, styles[line.name], banded, levels.index(line))
                else:
                    _line(axes, line, styles[line.name], banded, scale)
        foot = _legend_beside(axes, curve, styles) if aside else _legend(figure, styles, width)
        if captioned:
            caption = textwrap.fill(one_line(" ".join(curve.caption)), int(21 * width))
            figure.text(0.01, foot - 0.03 / height, caption, va="top", fontsize=6.5)
    return figure


def _styles(lines: Sequence[CurveLine]) -> dict[str, Style]:
    """By line's name. A learner's lines share a colour, unless it is the only learner."""
    named = {line.name: line for line in lines}
    joined = {line.name for line in lines if len(line.points) > 1}
    levels = [name for name, line in named.items() if line.is_level]
    marked = [name for name in named if name not in levels]
    learners = distinct(named[name].learner for name in marked)
    styles: dict[str, Style] = {}
    colours = [*COLOURS, *_MORE_COLOURS]
    for at, name in enumerate(marked):
        hue = learners.index(named[name].learner) if len(learners) > 1 else at
        colour, marker = colours[hue % len(colours)], _MARKERS[at % len(_MARKERS)]
        is_hollow = (at + at // len(_MARKERS)) % 2
        dashes = _DASHES[sum(other in joined for other in marked[:at]) % len(_DASHES)]
        styles[name] = {
            "color": colour,
            "linestyle": (0, dashes) if name in joined else "none",
            "linewidth": 1.1,
            "marker": marker,
            "markersize": {"*": 6, "D": 3.3, "s": 3.6}.get(marker, 4.2),
            "markerfacecolor": "white" if is_hollow else colour,
            "markeredgewidth": 0.8,
        }
    for at, name in enumerate(levels):
        lap, place = divmod(at, len(_DASHES) - 1)
        styles[name] = {
            "color": ("#444444", *COLOURS)[lap % len(COLOURS)],
            "linestyle": (0, _DASHES[1 + place]),
            "linewidth": 0.9,
        }
    return styles


def _frame(axes: Axes, curve: ScoreCurve, scale: Scale, inches: float) -> None:
    ticks = _spaced(scale.ticks, inches)
    axes.set_xlim(0, 1)
    axes.set_xticks([place for place, _ in ticks], [text for _, text in ticks])
    axes.set_ylim(_limits(curve))
    axes.locator_params(axis="y", nbins=8, steps=[1, 2, 5, 10])
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="y", color="#e6e6e6", linewidth=0.5)
    axes.set_axisbelow(True)
    on_axis: Style = {"transform": axes.transAxes, "clip_on": False, "zorder": 5}
    for place in scale.breaks:
        sides = [place - 0.025 / inches, place + 0.025 / inches]
        axes.plot(sides, [0, 0], color="white", linewidth=2, solid_capstyle="butt", **on_axis)
        slash = [(-1, -2), (1, 2)]
        axes.plot(sides, [0, 0], marker=slash, color=INK, linestyle="none", mew=0.7, **on_axis)
        axes.axvline(place, color="white", linewidth=3.5, zorder=2.5)


def _spaced(ticks: Sequence[tuple[float, str]], inches: float) -> list[tuple[float, str]]:
    """Without those whose text would run into the next one's."""
    kept = list(ticks[-1:])
    for place, text in reversed(ticks[:-1]):
        needed = (len(text) + len(kept[0][1]) + 1) / 2 / _LETTERS_PER_INCH
        if (kept[0][0] - place) * inches >= needed:
            kept.insert(0, (place, text))
    return kept


def _limits(curve: ScoreCurve) -> tuple[float, float]:
    points = [point for line in curve.lines for point in line.points]
    low = min(point.mean - (point.margin or 0) for point in points)
    high = max(point.mean + (point.margin or 0) for point in points)
    if curve.measure.percent:  # an interval may reach past what is possible
        high = min(high, max(100, *(point.mean for point in points)))
    room = (high - low) / 25 or abs(high) / 25 or 1
    return low - room, high + room


def _has_room(lines: Sequence[CurveLine], limits: tuple[float, float]) -> bool:
    """Whether the lines' bands are few, and together would not fill the panel over and over."""
    long = [line.points for line in lines if line.is_level or len(line.points) > 1]
    height = sum(2 * (point.margin or 0) / len(points) for points in long for point in points)
    return len(long) <= _MOST_BANDS and height <= _MOST_LAYERS * (limits[1] - limits[0])


def _line(axes: Axes, line: CurveLine, style: Style, banded: bool, scale: Scale) -> None:
    xs = np.array([scale.place(point.x or 0) for point in line.points])
    means, margins = np.array([(point.mean, point.margin) for point in line.points], float).T
    ends = means - margins, means + margins
    if banded and np.ptp(xs) > 0.02 and np.isfinite(margins).all():
        axes.fill_between(xs, *ends, color=style["color"], alpha=0.14, linewidth=0)
    else:
        axes.vlines(xs, *ends, color=style["color"], alpha=0.45, linewidth=0.6, zorder=1.9)
    axes.plot(xs, means, **style, zorder=2 if len(xs) > 1 else 3)


def _level(axes: Axes, line: CurveLine, style: Style, banded: bool, number: int) -> None:
    for _, _, mean, margin in line.points:
        axes.axhline(mean, **style, zorder=1.8)
        if margin is not None and banded:
            axes.axhspan(
                mean - margin, mean + margin, color=style["color"], alpha=0.07, linewidth=0
            )
        elif margin is not None:  # with caps, and away from the axis, for which it would be taken
            place, ends = 0.99 - 0.015 * number, [mean - margin, mean + margin]
            axes.plot([place] * 2, ends, **style, marker="_", markersize=3, markeredgewidth=0.7)


def _legend_width(styles: dict[str, Style]) -> float:
    """In inches; 0 if it is too large to stand beside a panel."""
    inches = 0.45 + max(map(len, styles)) / _LETTERS_PER_INCH
    return inches if inches <= PAGE / 3 and len(styles) <= _MOST_BESIDE else 0


def _legend_beside(axes: Axes, curve: ScoreCurve, styles: dict[str, Style]) -> float:
    """In the order of the lines' right ends, from the top down. Returns where the figure ends."""
    names = [line.name for line in sorted(curve.lines, key=lambda line: -line.points[-1].mean)]
    handles = [Line2D([], [], **styles[name]) for name in names]
    place: Style = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "labelspacing": 0.6}
    axes.legend(handles, [*map(one_line, names)], **place)
    return 0


def _legend(figure: Figure, styles: dict[str, Style], width: float) -> float:
    """Below the panels, in as many columns as fit. Returns where it ends."""
    names = [_wrapped(name, width - 0.4) for name in styles]
    handles = [Line2D([], [], **style) for style in styles.values()]
    for columns in range(min(len(names), 6), 0, -1):
        legend = figure.legend(
            handles, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns
        )
        box = legend.get_window_extent().transformed(figure.transFigure.inverted())
        if box.width <= 1 or columns == 1:
            break
        legend.remove()
    return box.y0


def _title(axis: Against) -> str:
    if not isinstance(axis, Measure):
        return f"{AXES[axis].title.capitalize()} ({AXES[axis].unit})" if axis in AXES else axis
    if not axis.title or len(axis.title) > 27:
        return axis.name + " (%)" * axis.percent
    return axis.title[0].upper() + axis.title[1:]


def _wrapped(text: str, inches: float) -> str:
    """A label breaks before a setting, and within a word only if that fills a line by itself."""
    letters, lines = int(inches * _LETTERS_PER_INCH), [""]
    for piece in re.split(r"(?=\[)|(?<=[, ])", one_line(text)):
        if len(lines[-1] + piece.rstrip()) > letters:
            lines.append("")
        lines[-1] += piece
    return "\n".join(textwrap.fill(line, letters) for line in lines if line)
