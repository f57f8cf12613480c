"""A measure in each data set's own units."""

import numpy as np
import pytest
from scipy import stats

from rulelab.comparison.margins import margins
from rulelab.comparison.pairs import compare
from rulelab.comparison.scores import scores_frame
from rulelab.comparison.study import Study
from rulelab.evaluation.measures import MEASURES
from rulelab.reports.tables import views
from rulelab.text.tables import render

RMSE = MEASURES["RMSE"]
ERRORS = np.random.default_rng(0).uniform(1, 2, (5, 2, 4))  # data sets x algorithms x folds
UNITS = np.array([1e-4, 1, 30, 1e3, 1e6])


def study_of(errors, **fields):
    rows = [(f"d{d}", "ab"[a], 0, fold, "RMSE", v) for (d, a, fold), v in np.ndenumerate(errors)]
    return Study.of(scores_frame(rows), **fields)


@pytest.mark.parametrize("test", ["paired-t", "wilcoxon"])
def test_no_conclusion_depends_on_the_units(test):
    theirs, ours = ERRORS.mean(axis=2).T
    gaps = (ours - theirs) / ((ours + theirs) / 2)
    expected = stats.wilcoxon(gaps) if test == "wilcoxon" else stats.ttest_1samp(gaps, 0)
    others = []
    for units in (np.ones(5), UNITS):
        study = study_of(ERRORS * units[:, None, None], dataset_test=test)
        pair = compare(study, RMSE, "b", "a")
        assert pair.p == pytest.approx(expected.pvalue)
        assert pair.mean == pytest.approx(stats.gmean(ours * units))
        assert pair.record == ((gaps < 0).sum(), (gaps > 0).sum(), 0)
        width = margins(study, RMSE, "ab", study.datasets)[0]["b"]
        chances = [row[-2].value for row in views.bayes(study, True)[0].rows]
        others.append([width / pair.mean, *chances])
    assert others[0] == pytest.approx(others[1], abs=1e-3)


def test_a_table_has_digits_for_each_row_and_says_how_it_averages():
    errors = np.array([[0.00123, 0.001107], [41234.0, 37110.6]])[:, :, None]
    text = render(views.scores(study_of(errors), False)[0])
    assert {"0.001230", "41234", "-10.0%", "geometric,"} <= set(text.split())


def test_a_perfect_fit_breaks_nothing():
    errors = ERRORS.copy()
    errors[0], errors[1, 1] = 0, 0
    pair = compare(study_of(errors), RMSE, "b", "a")
    assert (pair.mean, pair.record[2]) == (0, 1)
    assert 0 < pair.p < 1
