"""The geometry of the reports' charts. parts.html draws them as SVG.

A run's report has hundreds, which matplotlib would take minutes and megabytes over.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from rulelab.text.markup import COLOURS

_DASHES = ("", "6 3", "2 2")
_LETTER_WIDTH, _LINE_HEIGHT = 6.2, 12  # of a label, in pixels

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Pen(NamedTuple):
    colour: str = COLOURS[0]
    dashes: str = ""

    @classmethod
    def number(cls, index: int) -> "Pen":
        """Once the colours run out, they come again with dashes."""
        lap, place = divmod(index, len(COLOURS))
        return cls(COLOURS[place], _DASHES[lap % len(_DASHES)])


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""
    hint: str = ""  # shown on hovering
    pen: Pen = Pen()
    hollow: bool = False


class Axis(NamedTuple):
    """It runs from the first tick to the last."""

    title: str
    ticks: Sequence[float]
    unit: str = ""

    @classmethod
    def around(cls, title: str, values: Sequence[float], whole: bool = False) -> "Axis":
        low, high = min(values), max(values)
        margin = 0 if whole and low < high else max((high - low) / 20, 0.5)
        locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole)
        ticks = locator.tick_values(max(low - margin, 0), min(high + margin, max(high, 100)))
        return cls(title, np.asarray(ticks).tolist())

    @classmethod
    def spanning(cls, title: str, values: ArrayLike, unit: str = "") -> "Axis":
        """For values of any size and sign."""
        low, high = float(np.min(values)), float(np.max(values))
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high + (low == high))
        return cls(title, [float(f"{tick:.12g}") for tick in ticks], unit)

    def text(self, tick: float) -> str:
        return f"{tick:z,.12g}{self.unit}"

    def fraction(self, values: ArrayLike) -> np.ndarray:
        return (np.asarray(values) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass
class Plot:
    """Takes values, and keeps pixels. The axes span `width` x `height`, from the top left.
    `beneath` has names for some pens, each with a text to go under every tick."""

    title: str
    x: Axis
    y: Axis
    width: int
    height: int
    has_diagonal: bool = False
    lines: list[tuple[str, Pen, str]] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    labels: list[tuple[float, float, str]] = field(default_factory=list)
    beneath_title: str = ""
    beneath: list[tuple[str, Pen, list[str]]] = field(default_factory=list)

    @property
    def legend(self) -> list[tuple[str, Pen]]:
        return [(hint, pen) for _, pen, hint in self.lines]

    @property
    def margin(self) -> int:
        """The room for the vertical axis, on the left."""
        return max(round(_LETTER_WIDTH * max(len(self.y.text(y)) for y in self.y.ticks)) + 24, 52)

    @classmethod
    def roc(cls, title: str, side: int) -> "Plot":
        ticks = [0, 25, 50, 75, 100] if side > 250 else [0, 50, 100]
        axes = (Axis(f"{kind} positive rate", ticks, "%") for kind in ("False", "True"))
        return cls(title, next(axes), next(axes), side, side, has_diagonal=True)

    def across(self, values: ArrayLike) -> np.ndarray:
        return np.round(self.x.fraction(values) * self.width, 1)

    def down(self, values: ArrayLike) -> np.ndarray:
        return np.round((1 - self.y.fraction(values)) * self.height, 1)

    def line(self, points: ArrayLike, pen: Pen | None = None, hint: str = "") -> None:
        xs, ys = np.reshape(points, (-1, 2)).T
        pixels = np.column_stack([self.across(xs), self.down(ys)])
        # One point a pixel is all that shows, of a curve that may have a million.
        moves = np.diff(pixels.round(), axis=0, prepend=[(-1, -1)]).any(axis=1)
        path = " ".join(f"{x:g},{y:g}" for x, y in pixels[moves].tolist())
        self.lines.append((path, pen or Pen(), hint))

    def scatter(self, points: Iterable[Point]) -> None:
        """Each label goes beside its point, or is left out where it would cover something."""
        placed = [p._replace(x=float(self.across(p.x)), y=float(self.down(p.y))) for p in points]
        self.points += placed
        taken = [(p.x - 4, p.y - 4, p.x + 4, p.y + 4) for p in placed]
        for point in (point for point in placed if point.label):
            free = (box for box in self._places(point) if not any(_meet(box, t) for t in taken))
            if box := next(free, None):
                taken.append(box)
                self.labels.append((round(box[0], 1), round(box[3] - 2, 1), point.label))

    def _places(self, point: Point) -> Iterable[Box]:
        width = math.ceil(_LETTER_WIDTH * len(point.label))
        right, left, middle = point.x + 7, point.x - 7 - width, point.x - width / 2
        beside = [(x, dy) for dy in (-6, -1, -11, 2) for x in (right, left)]
        for x, dy in [*beside, *((x, dy) for x in (middle, right, left) for dy in (-18, 6))]:
            if x >= 0 and x + width <= self.width + 16 and 0 <= point.y + dy <= self.height - 8:
                yield x, point.y + dy, x + width, point.y + dy + _LINE_HEIGHT


def equal_parts(values: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Each row's part, from 0 for the lowest values. Equal values stay together."""
    _, places = np.unique(values, return_inverse=True)
    sizes = np.bincount(places, weights)
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return np.unique((count * middles).astype(int), return_inverse=True)[1][places]


def _meet(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
