from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rulelab
from tests.tables import all_bodies, all_rules, nominal_table, seeds


@pytest.mark.parametrize(
    ("dataset", "max_length", "every", "minimal"),
    [
        ("tic-tac-toe", None, 428, 114),
        ("car", None, 76, 9),
        ("vote", 3, 2499, 107),
        ("chess", 3, 3181, 171),
        ("chess", 4, 41410, 666),
    ],
)
def test_counts_that_two_other_miners_agree_on(dataset, max_length, every, minimal):
    X, y = rulelab.load_dataset(dataset)
    assert len(rulelab.mine_rules(X, y, max_length=max_length, minimal=False)) == every
    assert len(rulelab.mine_rules(X, y, max_length=max_length)) == minimal


@given(
    seeds,
    st.sampled_from([0.01, 0.1, 0.2]),
    st.sampled_from([0, 0.5, 0.6, 0.8, 1]),
    st.sampled_from([1, 2, 3, None]),
    st.booleans(),
)
def test_mining_equals_brute_force(seed, min_support, min_confidence, max_length, minimal):
    X, y = nominal_table(seed)
    settings = (min_support, min_confidence, max_length, minimal)
    expected = [
        [" and ".join(body), label, len(body), covered.sum(), (y[covered] == label).sum()]
        for (body, label), covered in all_rules(X, y, *settings).items()
    ]
    found = rulelab.mine_rules(X, y, *settings)
    assert found[["rule", "class", "length", "rows", "correct"]].to_numpy().tolist() == expected


@pytest.mark.parametrize("values", [3, 40])  # a dense table, and one whose rules must be sorted
def test_long_tables_and_long_texts_equal_counts_by_pandas(values):
    random = np.random.default_rng(0)
    codes = random.integers(values, size=(3, 1500))
    y = pd.Series(np.where(codes[0] + random.integers(2, size=1500) > 1, "sí", "n"), name="y")
    columns = {"a": codes[0], "whole": 0, "b" * 70: codes[1], "twin": codes[0], "é": codes[2] % 2}
    X = "ü" + pd.DataFrame(columns).map("{:02}".format)
    X.attrs["keep"], expected = list(X), []
    for length in (1, 2, 3):
        for names in map(list, combinations(X, length)):
            rows = X.value_counts(names).to_dict()
            for (*cells, label), correct in X.join(y).value_counts([*names, "y"]).items():
                if correct >= 3:
                    items = [(X.columns.get_loc(n), c) for n, c in zip(names, cells, strict=True)]
                    text = " and ".join(f"{X.columns[at]} = {cell}" for at, cell in items)
                    expected.append([length, label, items, text, rows[*cells], correct])
    found = rulelab.mine_rules(X, y, 0.002, 0, 3, minimal=False)
    listed = found[["length", "class", "rule", "rows", "correct"]].to_numpy().tolist()
    assert listed == [[*rule[:2], *rule[3:]] for rule in sorted(expected)]


def test_both_thresholds_are_inclusive_as_written():
    # In floats, 0.07 * 100 is above 7.
    X = pd.DataFrame({"a": ["u"] * 10 + ["v"] * 90})
    found = rulelab.mine_rules(X, ["x"] * 7 + ["y"] * 93, min_support=0.07, min_confidence=0.7)
    assert "a = u" in found["rule"].tolist()


@given(seeds, st.sampled_from([1, 3, 10, 500]), st.sampled_from([1, 2, 4]))
def test_top_subgroups_equal_brute_force(seed, k, max_length):
    X, y = nominal_table(seed)
    is_x = (y == "x").to_numpy()
    scored = [
        (int((covered & is_x).sum()) * len(y) - int(covered.sum()) * int(is_x.sum()), body)
        for body, covered in all_bodies(X, max_length)
    ]
    expected = sorted(scored, key=lambda pair: -pair[0])[:k]
    found = rulelab.top_subgroups(X, y, "x", k, max_length)
    assert found["rule"].tolist() == [" and ".join(body) for _, body in expected]
    assert found["wracc"].tolist() == pytest.approx([score / len(y) ** 2 for score, _ in expected])


def test_the_best_subgroup_on_chess_is_the_one_pysubgroup_finds():
    best = rulelab.top_subgroups(*rulelab.load_dataset("chess"), "won", k=10, max_length=4)
    assert best["wracc"][0] == pytest.approx(0.157078, abs=1e-6)


@pytest.mark.parametrize("setting", ["CANDIDATES", "ITEMSETS", "SEARCH_MB"])
def test_a_blow_up_stops_and_names_the_settings(setting, monkeypatch):
    monkeypatch.setenv(f"RULELAB_MAX_{setting}", "5" if setting == "SEARCH_MB" else "50000")
    X = pd.DataFrame({f"c{n}": ["t", "f"] * 10 for n in range(40)})
    with pytest.raises(rulelab.LimitError, match=f"max_length.*RULELAB_MAX_{setting}"):
        rulelab.mine_rules(X, X["c0"], min_support=0.05, max_length=None, minimal=False)


def test_a_bad_threshold_is_refused_with_its_range():
    with pytest.raises(rulelab.InputError, match="min_support must be a number above 0 up to 1"):
        rulelab.mine_rules(*nominal_table(0), min_support=50)
