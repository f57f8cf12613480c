from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from rulelab.data.table import Table
from rulelab.engine.binned import NOMINAL, NUMERIC, UNUSED
from rulelab.engine.binning import by_round_numbers
from rulelab.learners.scorecard.additive import Additive
from rulelab.learners.scorecard.climb import Climber
from rulelab.learners.scorecard.losses import Logistic
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.patterns import Patterns
from rulelab.learners.scorecard.penalties import Penalties
from rulelab.learners.scorecard.search import Budget, _Search
from rulelab.learners.scorecard.signs import Signs, residuals_of
from rulelab.learners.scorecard.trees import Forest

ROWS = 120


def binned_table(seed, rows=ROWS):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"n": rng.normal(size=rows), "k": rng.integers(5, size=rows)})
    X["c"] = rng.choice(list("uvwx"), rows)
    X = X.mask(rng.random(X.shape) < 0.1)
    X["s"] = [set(rng.choice(list("abc"), 2)) for _ in range(rows)]
    return by_round_numbers(Table.of(X), 8), rng


def row_by_row(binned):
    """Each row as a pattern of its own."""
    rows = np.arange(binned.rows.counts[0])
    ones = np.ones(len(rows), np.float32)
    return Patterns(binned, Objective.of(Logistic(), 0 * ones, ones, 0), frozenset(), rows, rows)


def is_on_offer(binned, test):
    """Neither padding nor `is known` in disguise."""
    column, op = binned.columns[binned.column_of(test)], binned.condition(test).op
    kept, known = binned.holds([test]).sum(), (column.codes >= 0).sum()
    is_disguise = op not in ("is known", "is missing") and known - kept <= min(ROWS - known, kept)
    return kept < 0.9 * ROWS and (op == "contains" or not is_disguise)


@pytest.mark.parametrize("seed", range(10))
def test_climbing_ends_where_no_one_change_lowers_the_squared_error(seed):
    binned, rng = binned_table(seed)
    penalties, ridge = Penalties(binned, 0.1, np.full(len(binned.columns), 0.05), 0.2), 0.5
    others = np.column_stack([np.ones(ROWS), rng.integers(2, size=(ROWS, 4))])
    basis = np.linalg.qr(others)[0]
    noise = rng.normal(size=ROWS)
    gradient, residuals = noise - basis @ (basis.T @ noise), noise - noise.mean()

    def net(tests):
        """What a least-squares refit of everything saves, less the penalties."""
        tests = tuple(test for test in tests if test is not None)
        holds = binned.holds(tests)[:ROWS]
        design = np.vstack([np.column_stack([others, holds]), [0] * 5 + [ridge**0.5]])
        weights, left, *_ = np.linalg.lstsq(design, np.append(gradient, 0))
        is_allowed = weights[-1] * (residuals @ holds) > 0
        return (gradient @ gradient - left[0]) / 2 - penalties.of(tests) if is_allowed else -np.inf

    climber = Climber(Signs(binned, residuals, np.zeros(len(binned.columns), int)), ridge)
    climber.aim(row_by_row(binned), gradient, np.ones(ROWS), basis.T, penalties)
    found, body = climber.climb((), 3)
    while (again := climber.climb(body, 3))[1] != body:
        found, body = again
    assert found == pytest.approx(net(body), rel=0.03)
    tests = [t for t in np.flatnonzero(binned.tests["kind"] != UNUSED) if is_on_offer(binned, t)]
    for place in range(3):
        rest = [*body[:place], *body[place + 1 :]]
        listed = {c for c in map(binned.column_of, rest) if binned.kinds[c] != NUMERIC}
        for test in [None, *(t for t in tests if binned.column_of(t) not in listed)]:
            assert net([*rest, test]) < 1.03 * found


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_list_is_the_best_of_all_lists(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"c": rng.choice(list("abcdefghi"), 2000)})
    binned = by_round_numbers(Table.of(X), 8)
    assert binned.kinds.tolist() == [NOMINAL]
    target = X["c"].isin(rng.permutation(list("abcdefghi"))[:3]) + rng.normal(size=len(X))
    residuals = (target - target.mean()).to_numpy()
    climber = Climber(Signs(binned, residuals, np.zeros(1, int)), ridge=0)
    intercept = np.full((1, len(X)), len(X) ** -0.5)
    climber.aim(
        row_by_row(binned),
        residuals,
        np.ones(len(X)),
        intercept,
        Penalties(binned, 0, np.zeros(1), 0),
    )
    lists = [values for size in range(1, 5) for values in combinations("abcdefghi", size)]
    best = max(lists, key=lambda values: abs(X["c"].isin(values).corr(target)))
    assert binned.condition(climber.best_tests(1)[0][1]).values == best


def planted_card(seed):
    binned, rng = binned_table(seed, rows=4000)
    n, k, c = (2 * np.add(binned.spans["first"][:3], [4, 1, 0])).tolist()
    bodies = [(n,), (k, c), (n + 5, c + 2)]
    odds = rng.uniform(0.3, 0.8, 3) @ [binned.holds(body)[:4000] for body in bodies]
    y = (rng.logistic(size=4000) < odds).astype(np.float32)
    signs = Signs(binned, residuals_of(y, None), np.zeros(len(binned.columns), int))
    return Additive.empty(
        Objective.of(Logistic(), y, np.ones(4000, np.float32), 0.2), signs
    ).refitted(bodies)


@pytest.mark.parametrize("seed", range(5))
def test_the_weakest_part_costs_what_a_refit_without_it_does(seed):
    card = planted_card(seed)
    binned = card.binned
    free = Penalties(binned, 0, np.zeros(len(binned.columns)), 0)

    def harm(kept):
        design = np.array([binned.holds(b)[:4000] for b in [(), *filter(None, kept)]], float)
        freed = card.tests - sum(map(len, kept))
        return (card.patterns.rows.fit(design).loss - card.fit.loss) / freed

    shorter = [
        [part if other == body else other for other in card.bodies]
        for body in card.bodies
        for part in {(), *combinations(body, len(body) - 1)}
    ]
    estimate, left = card.weakest(free, must_drop_rule=False)
    assert estimate == pytest.approx(harm(left), rel=0.1, abs=0.1)
    assert harm(left) <= min(map(harm, shorter)) + 0.2


@pytest.mark.parametrize("seed", range(5))
def test_patterns_are_the_distinct_rows_and_keep_their_loss(seed):
    binned, rng = binned_table(seed)
    rows = Objective.of(Logistic(), *rng.random((2, ROWS), np.float32), ridge=0.2)
    patterns, tests = Patterns.one(binned, rows), np.flatnonzero(binned.tests["kind"] != UNUSED)
    for count in rng.integers(1, 12, size=10):
        bodies = [(), *map(tuple, rng.choice(tests, (count, 2)).tolist())]
        patterns = patterns.split_by(bodies)
        passed = np.array([binned.holds([test])[:ROWS] for test in patterns.tests])
        assert len(patterns.firsts) == np.unique(passed, axis=1).shape[1]
        design = np.array([binned.holds(body)[:ROWS] for body in bodies], float)
        assert (patterns.design(bodies)[:, patterns.of_row] == design).all()
        weights = rng.normal(size=len(bodies))
        pooled = patterns.objective.at(patterns.design(bodies), weights)
        assert pooled.loss == pytest.approx(rows.at(design, weights).loss, rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_turning_the_sums_equals_aiming_afresh_without_the_rule(seed):
    card = planted_card(seed)
    turned, fresh = (_Search(card, Budget(10, 20, 3), True) for _ in range(2))
    assert card.bodies
    for term, body in enumerate(card.bodies, 1):
        turned._aim(term)
        fresh._aim_afresh(term)
        nets = [each._climber.climb(body, 3)[0] for each in (turned, fresh)]
        assert nets[0] == pytest.approx(nets[1], abs=0.01)


@pytest.mark.parametrize("values", [[0, 1], [0, 40, 255]])
def test_a_full_tree_gives_copies_of_its_rows_their_targets(values):
    binned, rng = binned_table(0)
    cells = np.unique([column.codes % (column.size + 1) for column in binned.columns], axis=1)
    size = cells.shape[1]
    y = rng.choice(values, size)
    forest = Forest.of(np.tile(cells, 2).astype(np.uint32, order="C"), binned.kinds == NUMERIC, y)
    forest.grow(np.arange(size), np.arange(size, 2 * size), seed=1)
    votes, importances = forest.votes, forest.importances
    assert not votes[:size].any()
    # A node ends early where none of its random splits divides it.
    assert np.mean(votes[size:] == y) > 0.8
    assert importances.sum() == pytest.approx(size * y.var() - ((votes[size:] - y) ** 2).sum())
