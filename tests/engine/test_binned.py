from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from rulelab.data.task import Task
from rulelab.engine.binned import NOMINAL, UNUSED, narrow, offered_by
from rulelab.engine.binning import by_gaps, by_intervals, by_round_numbers
from rulelab.engine.items import Items
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import unpack
from rulelab.engine.tally import Ledger, class_stats, tally
from tests.tables import mixed_table, recount

CUTS = {"age": [30.5, 50], "spend": [], "joined": [1.6e9]}
BINNINGS = {
    "observed": (lambda task: by_gaps(task, None, "observed"), {"!=", "<=", ">="}),
    "upper": (lambda task: by_gaps(task, 4, "upper"), {"!=", "<", ">="}),
    "between": (lambda task: by_gaps(task, 200), {"!=", "<=", ">", ">="}),
    "intervals": (lambda task: by_intervals(task, CUTS), {"!=", "<=", "in", ">"}),
    "round": (lambda task: by_round_numbers(task.table, 8), {"!=", "<=", ">"}),
}


@kernel
def narrowed(bins, cover, test, out):
    narrow(bins, cover, bins.tests[test], out, False)


@kernel
def count_tests(bins, cover, stats, ledger):
    return tally(bins, cover, stats, ledger, None, 0)


def gappy_table():
    X, y = mixed_table(150)
    towns = pd.Series(np.random.default_rng(0).choice(list("abcdef"), 150))
    return X.assign(town=towns.mask(X.index % 7 == 0), joined=X["joined"].mask(X.index < 9)), y


@pytest.mark.parametrize("name", BINNINGS)
def test_every_test_covers_what_its_condition_does(name):
    task = Task.of(*gappy_table())
    binning, comparisons = BINNINGS[name]
    binned = binning(task)
    for span in binned.spans[binned.spans["kind"] == NOMINAL]:
        for count in range(1, 5):
            for listed in combinations(range(span["first"], span["missing"]), count):
                for is_negated in (False, True):
                    test = binned.listing(listed, is_negated)
                    assert binned.listing(listed[::-1], is_negated) == test
                    assert len(binned.condition(test).values) == count
    operators, compiled = set(), np.empty_like(binned.rows.everything)
    for test in np.flatnonzero(binned.tests["kind"] != UNUSED).tolist():
        condition = binned.condition(test)
        operators.add(condition.op)
        expected = binned.rows.where(condition.holds(task.table))
        narrowed(binned.bins, binned.rows.everything, test, compiled)
        assert np.array_equal(binned.cover([test]), expected), condition
        assert np.array_equal(compiled, expected), condition
    assert operators - comparisons == {
        "=",
        "contains",
        "is missing",
        "is known",
        "one of",
        "none of",
    }


@pytest.mark.parametrize("listed", [range(5), [5, 6], [0, 7], [7, 8]])
def test_a_list_is_of_at_most_four_values_of_one_nominal_column(listed):
    X = pd.DataFrame({"town": list("abcdef"), "n": range(6)})
    with pytest.raises(ValueError, match="at most 4 values of one nominal column"):
        by_gaps(Task.of(X, list("xyxyxy"))).listing(listed)


def test_items_are_the_frequent_values_as_bitsets():
    X, y = gappy_table()
    items = Items.of(by_intervals(Task.of(X, y), CUTS), min_rows=22)
    towns = {f"town = {town}" for town, rows in X["town"].value_counts().items() if rows >= 22}
    assert {str(c) for c in items.conditions if c.column == "town"} == towns
    assert {c.column for c in items.conditions} == set(X) - {"spend"}
    for condition, bits in zip(items.conditions, items.bits, strict=True):
        assert np.array_equal(unpack(bits)[items.rows.slots], recount([condition], X))


@pytest.mark.parametrize("max_cuts", [None, 4])
def test_a_tally_equals_a_recount(max_cuts):
    X, y = gappy_table()
    binned = by_gaps(Task.of(X, y), max_cuts)
    stats = class_stats(binned.rows, 0)
    by_row = {"positive": y == "leave", "negative": y != "leave", "rows": np.ones(len(y))}
    within, ledger = (X["spend"] > 30).to_numpy(), Ledger.of(binned)
    count_tests(binned.bins, binned.rows.everything, stats, ledger)  # must leave nothing behind
    listed = count_tests(binned.bins, binned.rows.where(within), stats, ledger)
    conditions = binned.body(ledger.tests[:listed])
    for condition, sums in zip(conditions, ledger.sums, strict=False):
        kept = recount([condition], X) & within
        for field, values in by_row.items():
            assert sums[field] == pytest.approx(values[kept].sum())
    assert {condition.column for condition in conditions} == set(X)
    if max_cuts:
        assert sum(condition.column == "joined" for condition in conditions) == 2 * max_cuts


def test_essential_drops_the_tests_that_others_imply():
    X = pd.DataFrame({"a": list("uuvv"), "twin": list("uuvv"), "n": [1, 2, 3, 4]})
    binned = by_gaps(Task.of(X, list("xyxy")))
    test = {str(binned.condition(t)): t for t in np.flatnonzero(binned.tests["kind"] != UNUSED)}
    body = [test[text] for text in ("n <= 3", "a = u", "n >= 2", "twin = u")]
    assert list(map(str, binned.body(binned.essential(body)))) == ["a = u", "n >= 2"]


@pytest.mark.parametrize(("thresholds", "text"), [("observed", "n <= 0.5"), ("upper", "n < 0.5")])
def test_a_long_observed_value_gives_way_to_a_short_cut(thresholds, text):
    binned = by_gaps(Task.of(pd.DataFrame({"n": [1 / 3, 2 / 3]}), ["x", "y"]), None, thresholds)
    assert str(binned.condition(offered_by(0, False))) == text


def test_only_a_wide_tally_lists_missing_known_and_unequal():
    X, y = gappy_table()
    binned, within = by_gaps(Task.of(X, y), 4), (X["spend"] > 30).to_numpy()
    stats, said = class_stats(binned.rows, 0), []
    for is_wide in (False, True):
        ledger = Ledger.of(binned, is_wide=is_wide)
        listed = count_tests(binned.bins, binned.rows.where(within), stats, ledger)
        said.append(set(conditions := binned.body(ledger.tests[:listed])))
        for condition, sums in zip(conditions, ledger.sums, strict=False):
            kept = condition.holds(Task.of(X, y).table) & within
            assert (sums["rows"], sums["positive"]) == (kept.sum(), (kept & (y == "leave")).sum())
    assert {condition.op for condition in said[1] ^ said[0]} == {"is missing", "is known", "!="}
    assert not {condition.op for condition in said[0]} & {"is missing", "is known", "!="}
