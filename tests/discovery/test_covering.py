import numpy as np
import pandas as pd
import pytest

from rulelab.data.task import Task
from rulelab.discovery.covering import _SUBGROUP
from rulelab.discovery.evidence import Scores
from rulelab.discovery.search import SubgroupSearch
from rulelab.rules.rule import Rule


@pytest.mark.parametrize(("if_missing", "body"), [(5, "a >= 1"), (1, "a >= 1 and n is known")])
def test_a_bound_that_becomes_is_known_must_earn_its_place(if_missing, body):
    cells = pd.MultiIndex.from_product([(0, 1), (0, 1, 2, 3, np.nan), range(100)])
    X = cells.to_frame(index=False, name=["a", "n", "draw"])
    y = X.pop("draw") < 10 * np.where(X.a, np.where(X.n.isna(), if_missing, 6), 1)
    search = SubgroupSearch(Task.of(X, y), max_length=3, max_cuts=255, outcomes=1)
    binned = search.binned
    scores = Scores(binned.rows, y.to_numpy(float), None, None)
    bounds = (X.a == 1, X.n <= 2)
    tests = tuple(
        next(
            t for t in range(len(binned.tests)) if (binned.holds([t])[binned.rows.slots] == b).all()
        )
        for b in bounds
    )
    found = search._run(scores, binned.rows.everything, 5)._finished(tests, _SUBGROUP)
    assert Rule(found.body, True).body == body


@pytest.mark.parametrize(("outcomes", "is_broad"), [(1, True), (10, True), (100, False)])
def test_many_outcomes_do_not_each_pay_for_a_broad_beam(outcomes, is_broad):
    X = pd.DataFrame({"a": np.arange(6_000) % 7})
    y = X.a == 0
    search = SubgroupSearch(Task.of(X, y), 3, 255, outcomes)
    rows = search.binned.rows
    run = search._run(Scores(rows, y.to_numpy(float), None, None), rows.everything, 5)
    assert (run.broad_beam is not None) == is_broad
