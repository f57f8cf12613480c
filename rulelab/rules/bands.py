"""A card's rules as lines of bands that do not overlap, whether or not the rules do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from rulelab.data.table import MISSING, Column, Nominal, Numeric, Table
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.rules.condition import Condition, phrases
from rulelab.rules.lines import Band, BandCounts, Line
from rulelab.rules.operators import Value
from rulelab.rules.rule import Rule
from rulelab.rules.totals import by_cell, cases

Rules = Mapping[int, Rule]  # by their numbers
Held = tuple[int, ...]  # the numbers of the rules that hold


def lines_of(rules: Rules, schema: Mapping[str, Kind]) -> Iterator[Line]:
    """In the order of their first rules, and not yet counted."""
    alike: dict[frozenset[str], dict[int, Rule]] = defaultdict(dict)
    for number, rule in rules.items():
        alike[frozenset(test.column for test in rule.conditions)][number] = rule
    for own in alike.values():
        tests = [test for rule in own.values() for test in rule.conditions]
        columns = tuple(dict.fromkeys(test.column for test in tests))
        if len(columns) != 1 or (kind := schema[columns[0]]) == "set":
            yield from (Line(columns, tuple(_listed(part))) for part in _apart(own))
        elif all("nominal" in test.operator.kinds for test in tests):
            yield Line(columns, tuple(_groups(columns[0], kind, own)))
        else:
            yield Line(columns, tuple(_ranges(columns[0], kind, own)))


def counted(line: Line, rules: Rules, known: Sequence[BandCounts]) -> Line:
    """With the counts of each band that follow from those of the rules and the `known` bands."""
    sums = [
        ([not own.conditions or band.conditions == own.conditions for band in line.bands], own)
        for own in known
    ]
    for number in line.rules:
        own = BandCounts((), rules[number].counts)
        sums.append(([number in band.rules for band in line.bands], own))
    parts = np.array([bands for bands, _ in sums], dtype=float)
    inverse = np.linalg.pinv(parts, 1e-10)
    counts = np.rint(inverse @ [own.counts for _, own in sums]).astype(int)
    is_settled = np.isclose((inverse @ parts).diagonal(), 1) & (counts >= 0).all(axis=1)
    bands = zip(line.bands, counts.tolist(), is_settled.tolist(), strict=True)
    return line._replace(bands=tuple(b._replace(counts=tuple(c * ok)) for b, c, ok in bands))


def _band(conditions: Sequence[Condition], held: Held, rules: Rules, wording: str = "") -> Band:
    points = sum(rules[number].weight or 0 for number in held)
    return Band(tuple(conditions), wording or " and ".join(phrases(conditions)), points, (), held)


def _held(name: str, cells: Column, size: int, rules: Rules) -> list[Held]:
    """In each of a column's cells."""
    table = Table({name: cells}, size)
    holds = np.column_stack([rule.covers(table) for rule in rules.values()])
    return [tuple(np.array([*rules])[own].tolist()) for own in holds]


def _named(kind: Kind, rules: Rules) -> dict[Value, Value]:
    """Each value that the rules name, by its label or number, in its first spelling."""
    key = as_text if kind == "nominal" else Numeric(np.empty(0), kind).to_number
    named: dict[Value, Value] = {}
    for value in (v for rule in rules.values() for test in rule.conditions for v in test.values):
        named.setdefault(key(value), value)
    return named


def _ranges(name: str, kind: Kind, rules: Rules) -> Iterator[Band]:
    """The cuts and the stretches between them, joined where the same rules hold."""
    cuts, values = zip(*sorted(_named(kind, rules).items()), strict=True)
    # Cut i is cell 2i + 1, between a cell just below it and one just above.
    cells = np.column_stack([cuts, np.nextafter(cuts, np.inf)]).ravel()
    cells = np.r_[np.nextafter(cuts[0], -np.inf), cells, np.nan]
    *held, when_missing = _held(name, Numeric(cells, kind), len(cells), rules)
    for own, run in groupby(range(len(held)), held.__getitem__):
        places = [*run]
        first, last, ends = places[0], places[-1], []
        if first:
            ends.append(Condition(name, ">=" if first % 2 else ">", values[(first - 1) // 2]))
        if last < len(held) - 1:
            ends.append(Condition(name, "<=" if last % 2 else "<", values[last // 2]))
        if first == last and first % 2:
            ends = [Condition(name, "=", ends[0].value)]
        elif [end.op for end in ends] == [">", "<="]:
            ends = [Condition(name, "in", ends[0].values + ends[1].values)]
        yield _band(ends or [Condition(name, "is known")], own, rules)
    yield _band([Condition(name, "is missing")], when_missing, rules)


def _groups(name: str, kind: Kind, rules: Rules) -> Iterator[Band]:
    """Labels, or single numbers, together where the same rules hold."""
    named = _named(kind, rules)
    cells: Column = Nominal(np.arange(len(named) + 2) + MISSING, tuple(map(str, named)))
    if kind != "nominal":
        numbers = np.array([*named], dtype=float)
        unnamed = np.nextafter(numbers[np.isfinite(numbers)].max(initial=0), np.inf)
        cells = Numeric(np.r_[np.nan, numbers, unnamed], kind)
    when_missing, *held, when_other = _held(name, cells, len(named) + 2, rules)
    groups: dict[Held, list[Value]] = defaultdict(list)
    for key, own in zip(named, held, strict=True):
        if own != when_other:
            groups[own].append(named[key])
    listed = [value for values in groups.values() for value in values]
    bands = [_band([_among(name, "=", "one of", v)], own, rules) for own, v in groups.items()]
    if kind != "nominal":
        number = Numeric(np.empty(0), kind).to_number
        bands.sort(key=lambda band: min(map(number, band.conditions[0].values)))
    yield from bands
    missing = _band([Condition(name, "is missing")], when_missing, rules)
    if kind == "nominal" and listed and not when_other:  # to list them all again would be long
        yield from [missing] * bool(when_missing)
        yield _band([], (), rules, f"any other {name}" + ", or missing" * (not when_missing))
    else:
        others = _among(name, "!=", "none of", listed) if listed else Condition(name, "is known")
        yield from (_band([others], when_other, rules), missing)


def _among(name: str, of_one: str, of_several: str, values: Sequence[Value]) -> Condition:
    if len(values) == 1:
        return Condition(name, of_one, values[0])
    return Condition(name, of_several, tuple(values))


def _apart(rules: Rules) -> list[Rules]:
    """In parts within which no two can hold at once. Each joins the first part that it can."""
    meet = np.ones((len(rules), len(rules)), dtype=bool)
    for tests in by_cell(test for rule in rules.values() for test in rule.conditions):
        uses = np.array([[test in rule.conditions for rule in rules.values()] for test in tests])
        allowed = ~(~cases(tests) @ uses)
        meet &= allowed.T @ allowed
    parts: list[list[int]] = []
    for at in range(len(rules)):
        if (part := next((part for part in parts if not meet[at, part].any()), None)) is None:
            parts.append(part := [])
        part.append(at)
    numbered = [*rules.items()]
    return [dict(numbered[at] for at in part) for part in parts]


def _listed(rules: Rules) -> Iterator[Band]:
    for number, rule in rules.items():
        yield _band(rule.conditions, (number,), rules, rule.wording)
    if rule.conditions:
        yield _band([], (), rules, "otherwise")
