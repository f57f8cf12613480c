import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulelab.data.cuts.methods import round_cuts
from rulelab.data.ranks import ascending


def in_order(numbers):
    numbers = np.array(numbers, dtype=float)
    return numbers[ascending(numbers)]


@pytest.mark.parametrize(
    ("numbers", "cuts"),
    [
        ([1, 2, 3], [1, 2]),
        ([0.27, 0.33, 0.349, 0.3512], [0.3, 0.34, 0.35]),
        ([-3.2, 1.7, 28_734, 31_200], [0, 10_000, 30_000]),
        ([np.nan, 5, 5], []),
    ],
)
def test_cuts_are_round(numbers, cuts):
    assert round_cuts(in_order(numbers), None).tolist() == cuts


@given(st.lists(st.floats(width=32), max_size=30), st.none() | st.integers(1, 5))
def test_cuts_rise_and_each_parts_some_values(numbers, most):
    cuts = round_cuts(known := in_order(numbers), most)
    assert np.isfinite(cuts).all()
    assert (np.diff(cuts) > 0).all()
    assert all((known <= cut).any() and (known > cut).any() for cut in cuts)
    assert len(cuts) <= most if most else len(cuts) == max(len(set(known)) - 1, 0)
