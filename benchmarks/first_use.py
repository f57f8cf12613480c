"""Call every kernel once. With an empty cache this takes as much longer as compiling does."""

import rulelab
from rulelab.learners.registry import LEARNERS, learner_class

X, y = rulelab.load_dataset("heart")
for name in LEARNERS:
    learner_class(name)().fit(X, y)
rulelab.validate(rulelab.Scorecard(), X, y)
rulelab.top_subgroups(X, y, "present")
