"""What given rules say that their writer probably did not mean."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from rulelab.data.table import Table
from rulelab.rules.bands import lines_of
from rulelab.rules.given import GivenRule
from rulelab.rules.operators import digits
from rulelab.rules.rule import Rule

Thresholds = Mapping[str, Collection[str]]


def doubts(
    given: Sequence[GivenRule], table: Table, shared: Thresholds | None = None
) -> Iterator[str]:
    """Rules that hold for no row, and bands that no longer meet, as when a threshold that two
    share has been moved in one. `shared` are the `shared_thresholds` before any edit."""
    empty = [rule for rule in given if not _covers(rule, table).any()]
    yield from (f"{rule.where}: no row has {rule.wording}" for rule in empty)
    for name, rules in _lines([rule for rule in given if rule not in empty]):
        yield from _overlaps(rules, table)
        yield from _gaps(rules, table, None if shared is None else shared.get(name, ()))


def shared_thresholds(given: Sequence[GivenRule]) -> Thresholds:
    """By column, those at which one band ends and another starts, on each card that has them."""
    both, lone = defaultdict[str, list[str]](list), set()
    for name, rules in _lines(given):
        parts = [part for rule in rules for test in rule.conditions for part in test.parts]
        floors, ceilings = (
            [digits(part.values[0]) for part in parts if part.operator.side == side]
            for side in (1, -1)
        )
        both[name] += [cut for cut in floors if cut in ceilings]
        lone |= {(name, cut) for cut in {*floors} ^ {*ceilings}}
    kept = {name: [cut for cut in both[name] if (name, cut) not in lone] for name in both}
    return {name: cuts for name, cuts in kept.items() if cuts}


def _lines(given: Sequence[GivenRule]) -> list[tuple[str, list[GivenRule]]]:
    """Those on a single column, with its name."""
    lines = defaultdict(list)
    for rule in given:
        name, *others = {test.column for test in rule.conditions}
        if rule.predict is None and not others:
            lines[rule.card, name].append(rule)
    return [(name, rules) for (_, name), rules in lines.items()]


def _covers(rule: GivenRule, table: Table) -> np.ndarray:
    return Rule(rule.conditions, "").covers(table)


def _sides(rule: GivenRule) -> set[int]:
    return {part.operator.side for test in rule.conditions for part in test.parts}


def _overlaps(rules: Sequence[GivenRule], table: Table) -> Iterator[str]:
    """Steps that add up, such as `x > 3` and `x > 7`, are meant to. So are a set's members."""
    if table.columns[rules[0].conditions[0].column].kind == "set":
        return
    covers = [_covers(rule, table) for rule in rules]
    for (a, of_a), (b, of_b) in combinations(zip(rules, covers, strict=True), 2):
        rows = np.count_nonzero(of_a & of_b)
        is_step = rows == min(of_a.sum(), of_b.sum()) and {-1, 1} not in (_sides(a), _sides(b))
        if rows and not is_step:
            yield (
                f"{b.where}: {b.wording} overlaps {a.wording} ({a.where}), so {rows:,} row(s) get "
                "the points of both. If you edited one of them, edit the other to match"
            )


def _gaps(
    rules: Sequence[GivenRule], table: Table, shared: Collection[str] | None
) -> Iterator[str]:
    """A band of 0 points needs no rule. It is a gap if it ends where two bands once met; or for
    all that is known of written rules, if it is a line's second."""
    ranges = [rule for rule in rules if _sides(rule) - {0}]
    if len(ranges) < 2 or not (shared or any(_sides(rule) == {-1, 1} for rule in ranges)):
        return
    numbered = {at: Rule(rule.conditions, "") for at, rule in enumerate(rules)}
    (line,) = lines_of(numbered, table.schema)
    bands = line.bands[:-1]  # the last is for missing values
    bare = {
        at: int(Rule(band.conditions, "").covers(table).sum())
        for at, band in enumerate(bands)
        if not band.rules
    }
    inner = [at for at in bare if 0 < at < len(bands) - 1 and bare[at]]
    if shared is not None:
        ends = {
            at: {digits(v) for test in bands[at].conditions for v in test.values} for at in inner
        }
        inner = [at for at in inner if not ends[at].isdisjoint(shared)]
    elif len(inner) == sum(map(bool, bare.values())):
        inner = sorted(inner, key=bare.__getitem__)[:-1]
    for at in inner:
        below, above = (rules[bands[at + step].rules[0]] for step in (-1, 1))
        yield (
            f"{above.where}: between {below.wording} ({below.where}) and {above.wording}, "
            f"{bare[at]:,} row(s) get no points. If you moved a threshold, move it in both"
        )
