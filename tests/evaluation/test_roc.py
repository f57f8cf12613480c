from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from sklearn import metrics

from rulelab.statistics.roc import auc, roc_curve, upper_hull

ranked_rows = st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=2).filter(
    lambda rows: len({positive for positive, _ in rows}) == 2
)


def test_ties_count_half_in_any_row_order():
    rows = [(True, 0.9), (True, 0.5), (False, 0.5), (False, 0.1)]
    assert {auc(*zip(*order, strict=True)).value for order in permutations(rows)} == {0.875}


def test_one_class_has_no_area_and_no_curve():
    assert auc([True, True], [0.2, 0.4]) is None
    assert len(roc_curve([False, False], [0.2, 0.4])) == 0


@given(ranked_rows)
def test_area_and_curve_agree_with_scikit_learn(rows):
    y, scores = zip(*rows, strict=True)
    assert auc(y, scores).value == pytest.approx(metrics.roc_auc_score(y, scores))
    theirs = metrics.roc_curve(y, scores, drop_intermediate=False)[:2]
    assert roc_curve(y, scores) == pytest.approx(np.column_stack(theirs))


@given(ranked_rows)
def test_hull_agrees_with_qhull(rows):
    points = roc_curve(*zip(*rows, strict=True))
    closed = np.vstack([points, (1, 0)])
    corners = {tuple(corner) for corner in closed[ConvexHull(closed).vertices]} - {(1, 0)}
    assert list(map(tuple, upper_hull(points))) == sorted(corners)
