import numpy as np
import pandas as pd
import pytest

from rulelab import Condition, InputError
from rulelab.data.table import Table
from rulelab.rules.operators import OPERATORS, Operator

ROWS = Table.of(
    pd.DataFrame(
        {
            "purpose": ["car", "repairs", "boat", None, "3"],
            "income": [1, 2.5, np.inf, np.nan, 0],
            "day": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03", None, "2024-01-01"]),
            "tags": [{"a"}, {"a", "b"}, set(), None, {"b"}],
            "owner": [True, False, True, None, False],
        }
    )
)


@pytest.mark.parametrize(
    ("test", "text", "rows"),
    [
        (("purpose", "is missing"), "purpose is missing", [3]),
        (("purpose", "is known", None), "purpose is known", [0, 1, 2, 4]),
        (("income", "is missing"), "income is missing", [3]),
        (("income", "is known"), "income is known", [0, 1, 2, 4]),
        (("day", "is missing"), "day is missing", [3]),
        (("tags", "is missing"), "tags is missing", [2, 3]),
        (("tags", "is known"), "tags is known", [0, 1, 4]),
        (("purpose", "one of", ("car", "repairs")), "purpose is one of car, repairs", [0, 1]),
        (("purpose", "none of", ["repairs", "car"]), "purpose is none of repairs, car", [2, 4]),
        (("purpose", "one of", {"van", "car"}), "purpose is one of car, van", [0]),
        (("purpose", "none of", ["van"]), "purpose is none of van", [0, 1, 2, 4]),
        (("purpose", "one of", np.array([3, 4, 3])), "purpose is one of 3, 4", [4]),
        (("purpose", "one of", ["a, b", "", "c d"]), 'purpose is one of "a, b", "", c d', []),
        (("owner", "one of", [True]), "owner is one of True", [0, 2]),
        (("income", "one of", (0, 2.5)), "income is one of 0, 2.5", [1, 4]),
        (("income", "none of", (0, 2.5)), "income is none of 0, 2.5", [0, 2]),
        (("day", "none of", ["2024-01-01"]), "day is none of 2024-01-01", [1, 2]),
        (("income", "in", (0, 2.5)), "0 < income <= 2.5", [0, 1]),
        (("income", "!=", 1), "income != 1", [1, 2, 4]),
        (("tags", "contains", "b"), "tags contains b", [1, 4]),
    ],
)
def test_what_a_condition_says_and_where_it_holds(test, text, rows):
    condition = Condition(*test)
    assert str(condition) == text
    assert np.flatnonzero(condition.holds(ROWS)).tolist() == rows


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (("purpose", "is missing", "car"), "takes no value"),
        (("purpose", "one of", "car"), "takes a list"),
        (("purpose", "one of", ()), "takes a list"),
        (("purpose", "none of", ["car", None]), "none of them missing"),
        (("income", "one of", [1, np.nan]), "none of them missing"),
        (("purpose", "in", ["car", "van", "boat"]), "use `one of`"),
        (("purpose", "in", ["car", "van"]), "cannot apply to a nominal"),
        (("purpose", "=", ["car", "van"]), "takes one value"),
        (("purpose", "="), "takes one value"),
        (("income", "one of", ["car"]), "cannot apply to a numeric"),
        (("tags", "one of", ["a", "b"]), "cannot apply to a set"),
        (("income", "contains", 1), "cannot apply to a numeric"),
    ],
)
def test_a_condition_that_means_nothing_is_refused(test, message):
    with pytest.raises(InputError, match=message):
        Condition(*test).holds(ROWS)


@pytest.mark.parametrize("op", ["=", "!=", "<", "<=", ">", ">=", "one of", "none of", "is known"])
def test_the_opposite_holds_for_the_other_known_values(op):
    value = () if op == "is known" else [1] if "of" in op else 1
    own, other = (Condition("income", o, value).holds(ROWS) for o in (op, OPERATORS[op].opposite))
    assert (own != other)[[0, 1, 2, 4]].all()


def test_a_kind_of_condition_cannot_be_without_its_sql_and_formula():
    class StartsWith(Operator):
        def holds(self, column, values, n_rows):
            return np.char.startswith(column.values, values[0])[column.codes]

    with pytest.raises(TypeError, match=r"formula.*sql"):
        StartsWith("starts with", "does not start with")
