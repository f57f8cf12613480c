import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rulelab.statistics.exact import chances, fisher


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=80))
def test_p_is_scipys(rows):
    covered, is_positive = np.array(rows).T
    table = [[(c & p).sum() for p in (is_positive, ~is_positive)] for c in (covered, ~covered)]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert fisher(covered, is_positive) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("total", "positives", "rows"), [(50, 45, 10), (750_000, 9_000, 4_000)])
def test_tails_and_means_are_scipys(total, positives, rows):
    strong = chances(total, positives, rows, 4)
    mean = stats.nchypergeom_fisher.mean(total, positives, rows, 4)
    assert strong @ np.arange(len(strong)) == pytest.approx(mean)
    tail = stats.hypergeom.sf(round(mean) - 1, total, positives, rows)
    assert chances(total, positives, rows)[round(mean) :].sum() == pytest.approx(
        tail, rel=1e-6, abs=0
    )
