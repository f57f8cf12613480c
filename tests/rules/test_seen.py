import numpy as np
import pytest

import rulelab
from tests.tables import mixed_table

X, Y = mixed_table(3000)


@pytest.mark.parametrize("learner", [rulelab.Scorecard, rulelab.RIPPER])
def test_a_table_that_is_mostly_the_training_rows_is_noticed_and_no_other(learner):
    model = learner().fit(X[:1500], Y[:1500])

    def is_noticed(rows):
        return "seem to be the training rows" in str(rulelab.evaluate(model, X[rows], Y[rows]))

    assert all(map(is_noticed, [slice(1500), slice(105, 1605), slice(1613), slice(1350)]))
    assert not any(is_noticed(np.s_[start : start + 300]) for start in range(1500, 3000, 300))
    assert not is_noticed(slice(1500, None))
