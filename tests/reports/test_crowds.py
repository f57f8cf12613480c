"""The ranks of many algorithms, as a grid brings."""

import numpy as np
import pandas as pd
import pytest

from rulelab.comparison.ranking import rank
from rulelab.comparison.study import Study
from rulelab.reports.figures.critical_difference import diagram
from rulelab.reports.tables.views import ranks


@pytest.fixture(scope="module")
def study():
    random = np.random.default_rng(0)
    rows = [
        (f"set{name}", f"tree[depth={depth}]", "AUC", random.normal(50 + depth, 9))
        for name in range(30)
        for depth in range(40)
    ]
    return Study.of(pd.DataFrame(rows, columns=["dataset", "algorithm", "metric", "value"]))


def test_a_bar_crosses_only_the_algorithms_that_it_joins(study):
    ranking = rank(study, study.measures[0])
    bars = [bar.get_segments()[0][:, 0] for bar in diagram(ranking).axes[0].collections]
    crossed = [[a for a, at in ranking.ranks.items() if low < at < high] for low, high in bars]
    assert crossed == ranking.cliques()


def test_a_long_list_of_the_beaten_is_named_by_its_first(study):
    ranking = rank(study, study.measures[0])
    rows = ranks(study, False)[0].rows
    assert rows[0][-1] == f"{ranking.beaten_by(rows[0][0])[0]} and all below"
    assert max(len(row[-1]) for row in rows) <= 60
