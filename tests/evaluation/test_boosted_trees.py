import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from rulelab.evaluation.boosted_trees import BoostedTrees

IS_NOMINAL = np.array([False, True, False, False, True, False])


def table(classes):
    """With ties, values that the training rows lack, and gaps that only the test rows have."""
    random = np.random.default_rng(classes)
    X = random.integers([200, 12, 5, 2, 3, 1], size=(900, 6)).astype(np.float32)
    X[random.random(X.shape) < [0.1, 0.05, 0, 0, 0, 0.3]] = np.nan
    signal = np.nan_to_num(X[:, 0] / 100, nan=3) + (X[:, 1] % 3 == 0) + X[:, 2] * X[:, 3] / 3
    y = signal + random.normal(size=900)
    if classes:
        y = np.quantile(y, np.arange(1, classes) / classes).searchsorted(y)
    X[600:][random.random((300, 6)) < 0.1] = np.nan
    return X[:600], y[:600], X[600:]


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize(("is_weighted", "max_bins"), [(False, 255), (True, 255), (False, 16)])
def test_the_answers_are_scikit_learns(classes, is_weighted, max_bins):
    if max_bins < 255:
        pytest.importorskip("sklearn", "1.9")  # earlier ones take other quantiles
    X, y, new = table(classes)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y)) if is_weighted else None
    theirs = (HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor)(
        max_iter=10,
        learning_rate=0.3,
        max_leaf_nodes=16,
        min_samples_leaf=10,
        l2_regularization=1,
        max_bins=max_bins,
        categorical_features=IS_NOMINAL,
    )
    with threadpool_limits(1):
        theirs.fit(X, y, sample_weight=weights)
        expected = theirs.predict_proba(new) if classes else theirs.predict(new)
    ours = BoostedTrees(classes, 10, 0.3, 16, 10, max_bins).fit(X, IS_NOMINAL, y, weights)
    assert ours.predict(new) == pytest.approx(expected, abs=1e-6)
