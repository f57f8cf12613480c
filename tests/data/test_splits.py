import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from rulelab.data.dataset import Dataset
from rulelab.data.splits import splitter_of, tuning_folds
from rulelab.data.task import Role
from rulelab.errors import InputError

sizes = st.lists(st.integers(1, 30), min_size=6, max_size=25)


def data(y=None, **roles):
    rows = len(next(iter(roles.values())))
    y = np.random.default_rng(0).choice(list("ab"), rows) if y is None else y
    roles = {name: Role(name, np.asarray(values)) for name, values in roles.items()}
    return Dataset("d", pd.DataFrame({"x": range(rows)}), pd.Series(y)).task().with_roles(**roles)


def shuffled(sizes):
    return np.random.default_rng(1).permutation(np.repeat(range(len(sizes)), sizes))


def sides(folds):
    return [(list(fold[-2]), list(fold[-1])) for fold in folds]


@given(sizes, st.integers(2, 6))
def test_every_group_is_tested_once_and_never_split(sizes, k):
    groups = shuffled(sizes)
    folds = splitter_of(data(group=groups)).draw(k)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(groups)))
    for fold in folds:
        assert len(fold.test)
        assert len(fold.train) + len(fold.test) == len(groups)
        assert not set(groups[fold.train]) & set(groups[fold.test])


@pytest.mark.parametrize(("settings", "share"), [({"folds": 5}, 0.2), ({"holdout": 0.3}, 0.3)])
def test_grouped_splits_keep_the_class_shares_and_differ_by_repeat(settings, share):
    groups = shuffled(np.arange(200) % 20 + 1)
    y = np.where(groups % 7 == 0, "rare", "common")
    splitter = splitter_of(data(y, group=groups))
    folds = splitter.draw(repeats=3, **settings)
    assert len({tuple(fold.test) for fold in folds}) == len(folds) == 3 * settings.get("folds", 1)
    assert sides(splitter.draw(**settings)) == sides(folds[: len(folds) // 3])
    for fold in folds:
        assert not set(groups[fold.train]) & set(groups[fold.test])
        for label in set(y):
            assert (y[fold.test] == label).sum() / (y == label).sum() == pytest.approx(
                share, abs=0.04
            )


def test_very_many_groups_stay_whole_and_stratified():
    groups = shuffled([300, *[2] * 20_000])
    y = np.where(groups % 100 == 1, "rare", "common")
    for fold in splitter_of(data(y, group=groups)).draw(5):
        assert not set(groups[fold.train]) & set(groups[fold.test])
        for label in ("rare", "common"):
            assert (y[fold.test] == label).sum() == pytest.approx((y == label).sum() / 5, rel=0.05)


def test_leaving_one_group_out_is_not_repeated():
    assert len(splitter_of(data(group=shuffled([3, 4, 5, 6]))).draw(4, repeats=5)) == 4


@given(st.integers(7, 80), st.integers(2, 6))
def test_time_splits_without_ties_are_scikit_learns(rows, k):
    ours = splitter_of(data(time=np.arange(rows))).draw(k, repeats=2)
    assert sides(ours) == sides(TimeSeriesSplit(k).split(np.arange(rows)))


@given(sizes, st.integers(2, 5), st.sampled_from([None, 0.01, 0.3, 0.99]))
def test_time_splits_train_on_all_the_past_and_never_cut_a_tie(sizes, k, holdout):
    times = shuffled(sizes)
    folds = splitter_of(data(time=times)).draw(k, holdout=holdout)
    assert len(folds) == (1 if holdout else k)
    for fold in folds:
        assert list(fold.train) == list(np.flatnonzero(times < times[fold.test].min()))
    later = np.concatenate([fold.test for fold in folds])
    assert sorted([*folds[0].train, *later]) == list(range(len(times)))


def test_time_with_groups_tests_only_on_new_groups():
    dataset = data(time=[1, 2, 3, 4, 5, 6], group=list("abacdc"))
    assert sides(splitter_of(dataset).draw(2)) == [([0, 1], [3]), ([0, 1, 2, 3], [4])]


def test_a_fold_column_is_scikit_learns_predefined_split_and_tuning_keeps_it_whole():
    numbers = shuffled([4] * 7) - 1
    dataset = data(fold=numbers)
    folds = splitter_of(dataset).draw(3, repeats=2)
    assert sides(folds) == sides(PredefinedSplit(numbers).split())
    train = numbers[folds[0].train]
    inner = tuning_folds(dataset.take(folds[0].train), 3, 0)
    assert [set(train[fold.test]) for fold in inner] == [{1, 4}, {2, 5}, {3}]


@pytest.mark.parametrize("role", ["fold", "test"])
def test_tuning_falls_back_on_the_groups(role):
    groups = shuffled([3] * 12)
    dataset = data(group=groups, **{role: groups >= 8 if role == "test" else groups // 8})
    train = dataset.take(splitter_of(dataset).draw()[-1].train)
    inner, own = tuning_folds(train, 4, 0), train.roles["group"].values
    assert len(inner) == 4
    assert not any(set(own[fold.train]) & set(own[fold.test]) for fold in inner)


LAST_TWO = [False, False, True, True]


@pytest.mark.parametrize(
    ("roles", "settings", "message"),
    [
        ({"group": list("aabb")}, {"folds": 3}, "2 group.*too few for 3 folds"),
        ({"group": list("abc")}, {"holdout": 0.05}, "too few for a holdout"),
        ({"time": [1, 1, 2, 2]}, {"folds": 2}, "2 different value.*need 3"),
        ({"time": [1, 1, 2, 2], "group": list("abab")}, {"holdout": 0.5}, "no new group"),
        ({"fold": [1, 1, 1]}, {}, "two different"),
        ({"fold": [0, 0, 1, 1], "group": list("abbc")}, {}, "group b .*more than one fold"),
        ({"fold": [0, 1], "time": [0, 1]}, {}, "cannot go with"),
        ({"fold": [0, 1, 0, 1], "test": LAST_TWO}, {}, "cannot go with"),
        ({"test": LAST_TWO, "group": list("abbc")}, {}, "group b .*both in"),
        ({"test": LAST_TWO, "time": [1, 2, 2, 3]}, {}, "1 row.*no later"),
    ],
)
def test_what_cannot_be_honoured_is_refused(roles, settings, message):
    with pytest.raises(InputError, match=message):
        splitter_of(data(**roles)).draw(**settings)
