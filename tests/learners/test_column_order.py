import numpy as np
import pandas as pd
import pytest

from rulelab.learners.base import RuleLearner
from rulelab.learners.registry import LEARNERS, learner_class

RULE_LEARNERS = [name for name in LEARNERS if issubclass(learner_class(name), RuleLearner)]


@pytest.mark.parametrize("name", sorted({*RULE_LEARNERS} - {"scorecard", "discover"}))
def test_place_and_not_name_chooses_between_equal_columns(name):
    rows = np.arange(200)
    y = np.where((rows % 5 < 2) ^ (rows % 23 == 0), "p", "q")
    for values in (np.where(rows % 5 < 2, "u", "v"), (rows % 5 < 2) * 1.0):
        places = []
        for order in ("az", "za"):
            model = learner_class(name)().fit(pd.DataFrame(dict.fromkeys(order, values)), y)
            places.append(
                [(order.index(c.column), c.op) for r in model.rules_ for c in r.conditions]
            )
        assert places[0] == places[1] != []
        if name == "cart":  # where the seed chooses the place
            continue
        assert not any(place for place, _ in places[0])
