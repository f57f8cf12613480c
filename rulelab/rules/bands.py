"""A card's rules as lines of bands that do not overlap, whether or not the rules do."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby
from math import inf, nan, nextafter

import numpy as np

from rulelab.data.table import MISSING, Column, Nominal, Numeric, Table
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.rules.condition import Condition
from rulelab.rules.lines import Band, BandCounts, Line
from rulelab.rules.operators import Value, Values
from rulelab.rules.rule import Rule
from rulelab.rules.totals import by_cell, cases

Rules = Mapping[int, Rule]  # by their numbers
Held = tuple[int, ...]  # the numbers of the rules that hold
_ANY_OTHER = "any other"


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
    """With the counts of each band that follow from those of the rules and the `known` bands, and
    with any labels that those have for its last band."""
    sums = [
        ([not own.conditions or band.conditions == own.conditions for band in line.bands], own)
        for own in known
        if not own.is_rest and (not own.conditions or own.conditions[0].column in line.columns)
    ]
    for number in line.rules:
        own = BandCounts((), rules[number].counts)
        sums.append(([number in band.rules for band in line.bands], own))
    parts = np.array([bands for bands, _ in sums], dtype=float)
    inverse = np.linalg.pinv(parts, 1e-10)
    counts = np.rint(inverse @ [own.counts for _, own in sums]).astype(int)
    is_settled = ((inverse @ parts).diagonal() > 1 - 1e-5) & (counts >= 0).all(axis=1)
    found = zip(line.bands, counts.tolist(), is_settled.tolist(), strict=True)
    seen = {(own.conditions, own.is_rest): own.observed for own in known}
    *bands, last = (
        band._replace(counts=tuple(own * ok), observed=seen.get(line.key(band)))
        for band, own, ok in found
    )
    rest = unlisted(line)
    if labels := next(
        (own.labels for own in known if own.labels and own.conditions == (rest,)), ()
    ):
        named = _among(line.columns[0], "=", "one of", labels).wording
        others = last.remark.replace(f"other {line.columns[0]}", "other", 1)
        last = last._replace(remark=f"{named} (or {others})")
    return line._replace(bands=(*bands, last))


def unlisted(line: Line) -> Condition | None:
    """Of a line that ends with any other label, the condition that holds for those."""
    if not line.bands[-1].remark.startswith(_ANY_OTHER):
        return None
    listed = [value for band in line.bands[:-1] for value in band.conditions[0].values]
    return _among(line.columns[0], "!=", "none of", listed)


def _band(conditions: Sequence[Condition], held: Held, rules: Rules, remark: str = "") -> Band:
    points = sum(rules[number].weight or 0 for number in held)
    return Band(tuple(conditions), remark, points, (), held)


def _held(name: str, cells: Column, size: int, rules: Rules) -> list[Held]:
    """In each of a column's cells."""
    table = Table({name: cells}, size)
    holds = np.array([rule.covers(table) for rule in rules.values()])
    return [tuple(compress(rules, own)) for own in holds.T.tolist()]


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
    upward = (cell for cut in cuts for cell in (cut, nextafter(cut, inf)))
    cells = [nextafter(cuts[0], -inf), *upward, nan]
    *held, when_missing = _held(name, Numeric(np.array(cells), kind), len(cells), rules)
    for own, run in groupby(range(len(held)), held.__getitem__):
        places = [*run]
        first, last, ends = places[0], places[-1], list[tuple[str, Value | Values]]()
        if first:
            ends.append((">=" if first % 2 else ">", low := values[(first - 1) // 2]))
        if last < len(held) - 1:
            ends.append(("<=" if last % 2 else "<", high := values[last // 2]))
        if first == last and first % 2:
            ends = [("=", low)]
        elif [op for op, _ in ends] == [">", "<="]:
            ends = [("in", (low, high))]
        yield _band([Condition(name, *end) for end in ends or [("is known", ())]], own, rules)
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
        yield _band([], (), rules, f"{_ANY_OTHER} {name}" + ", or missing" * (not when_missing))
    else:
        others = _among(name, "!=", "none of", listed) if listed else Condition(name, "is known")
        yield from (_band([others], when_other, rules), missing)


def _among(name: str, of_one: str, of_several: str, values: Sequence[Value]) -> Condition:
    if len(values) == 1:
        return Condition(name, of_one, values[0])
    return Condition(name, of_several, tuple(values))


def _apart(rules: Rules) -> list[Rules]:
    """In parts within which no two can hold at once. Each joins the first part that it can."""
    if len(rules) == 1:
        return [rules]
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
        yield _band(rule.conditions, (number,), rules, "" if rule.conditions else rule.wording)
    if rule.conditions:
        yield _band([], (), rules, "otherwise")
