"""A printed card, applied as a person would. It knows only the text."""

import csv
import operator
import re

import pandas as pd

COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARE |= {"=": operator.eq, "!=": operator.ne}


def lines_in(card):
    """The wording and points of each line's bands."""
    lines = []
    for text in card.split("\n-")[1].splitlines()[1:]:
        if band := re.match(r" *(\d+  )?(\S.*?)  +(0|[+-]\d+)(  |$)", text):
            lines += [[]] * bool(band[1])
            lines[-1].append([band[2], int(band[3])])
        else:
            lines[-1][-1][0] += f" {text.strip()}"
    return lines


def totals_in(card):
    """At each total, its probability and any score."""
    table = card.partition("at each total")[2].split("\n\n")[1]
    figures = r"(\d\.\d+)" + r" +(-?\d+)" * ("score" in table)
    return {
        total: [*map(float, rest)]
        for low, high, *rest in re.findall(rf"(-?\d+)(?: to (-?\d+))? +{figures}", table)
        for total in range(int(low), int(high or low) + 1)
    }


def holds(phrase, row):
    if ends := re.fullmatch(r"(\S+) <(=?) (\S+) (<=? \S+)", phrase):
        low, closed, name, high = ends.groups()
        return holds(f"{name} >{closed} {low}", row) and holds(f"{name} {high}", row)
    name, op, value = re.fullmatch(r"(\S+) (is n?one of|is|\S+) (.*)", phrase).groups()
    cell = row[name]
    is_missing = not cell if isinstance(cell, set) else pd.isna(cell)
    if op == "is" or is_missing:
        return op == "is" and is_missing == (value == "missing")
    kind = str if isinstance(cell, str | set) else pd.Timestamp if hasattr(cell, "day") else float
    values = [*map(kind, next(csv.reader([value], skipinitialspace=True)))]
    if op == "contains":
        return values[0] in cell
    return COMPARE[op](cell, *values) if op in COMPARE else (cell in values) == (op == "is one of")


def by_hand(text, rows):
    """For each card's class, the probability of each row."""
    chances = {}
    for card in text.split("Card for ")[1:]:
        lines, totals = lines_in(card) if "points" in card else [], totals_in(card)
        found = (sum(_points(bands, row) for bands in lines) for row in rows.to_dict("records"))
        chances[card.splitlines()[0]] = [totals[total][0] for total in found]
    return chances


def _points(bands, row):
    wording, points = bands[-1]
    named, *others = wording.split(" (or any other")
    rest = [points] * any([others, wording in ("true", "otherwise"), "any other " in wording])
    worded = bands[: len(bands) - len(rest)]
    found = [n for body, n in worded if all(holds(p, row) for p in body.split(" and "))]
    assert not (others and found and holds(named, row))
    (only,) = found or rest
    return only
