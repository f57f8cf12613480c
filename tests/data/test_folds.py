import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold

from rulelab.data.folds import draw_folds
from rulelab.errors import InputError

class_sizes = st.lists(st.integers(1, 25), min_size=1, max_size=5).filter(lambda s: sum(s) >= 10)


def labels(sizes):
    return np.random.default_rng(0).permutation(np.repeat(list("abcde")[: len(sizes)], sizes))


@pytest.mark.filterwarnings("error")
@given(class_sizes, st.integers(2, 10))
def test_folds_partition_the_rows_and_spread_each_class_evenly(sizes, k):
    y = labels(sizes)
    folds = draw_folds(y, k)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(y)))
    for fold in folds:
        assert len(fold.test) > 0
        assert sorted([*fold.train, *fold.test]) == list(range(len(y)))
    for label in set(y):
        assert np.ptp([(y[fold.test] == label).sum() for fold in folds]) <= 1


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("sizes", [[30, 12, 9], [7], [1, 40, 3, 2], [5, 5], [4, 6, 1, 1, 13]])
def test_folds_are_scikit_learns(sizes):
    y = np.random.default_rng(0).permutation(labels(sizes))
    theirs = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=7).split(y, y)
    ours = draw_folds(y, 5, 3, seed=7)
    assert [fold.test.tolist() for fold in ours] == [test.tolist() for _, test in theirs]
    assert [fold[:2] for fold in ours] == [(r, f) for r in range(3) for f in range(5)]


@given(class_sizes, st.sampled_from([0.1, 0.25, 0.5, 0.9]))
def test_a_holdout_gives_each_class_its_share(sizes, share):
    y = labels(sizes)
    (fold,) = draw_folds(y, holdout=share)
    assert len(fold.test) == round(share * len(y))
    for label in set(y):
        assert abs((y[fold.test] == label).sum() - (y == label).mean() * len(fold.test)) <= 1


def test_each_repeat_holds_out_other_rows_and_the_seed_fixes_them():
    def drawn(seed):
        return [tuple(fold.test) for fold in draw_folds(labels([20, 20]), 10, 3, seed, 0.3)]

    assert len(set(drawn(0))) == 3
    assert drawn(0) == drawn(0) != drawn(1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 5}, "4 rows .* 5 folds"),
        ({"holdout": 0.01}, "test"),
        ({"holdout": 0.99}, "train"),
    ],
)
def test_too_few_rows_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        draw_folds(list("aabb"), **settings)
