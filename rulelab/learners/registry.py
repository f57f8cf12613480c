"""The names that configs and `rulelab fit` know the learners by."""

from typing import Any

import rulelab
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.errors import InputError, unknown

LEARNERS = {
    "apriori-c": "AprioriC",
    "apriori-sd": "AprioriSD",
    "prie": "PRIE",
    "cn2": "CN2",
    "cn2-sd": "CN2SD",
    "ripper": "RIPPER",
    "subgroup-miner": "SubgroupMiner",
    "roccer": "ROCCER",
    "wvote": "WVote",
    "svm": "SVM",
    "svm-rules": "SVMRules",
    "scorecard": "Scorecard",
    "cart": "CART",
    "cba": "CBA",
    "discover": "SubgroupClassifier",
}


#: The learners that suit themselves to other targets.
_OF_OTHER_KINDS: dict[type[Target], dict[str, str]] = {
    Number: {"scorecard": "ScorecardRegressor", "discover": "SubgroupRegressor"},
    Survival: {"scorecard": "SurvivalScorecard", "discover": "SurvivalSubgroups"},
}


def learners_for(kind: type[Target]) -> dict[str, str]:
    return _OF_OTHER_KINDS.get(kind, LEARNERS)


def learner_class(name: str, kind: type[Target] = Classes) -> Any:
    if name not in LEARNERS:
        raise unknown("algorithm", name, LEARNERS)
    suited = learners_for(kind)
    if name not in suited:
        raise InputError(
            f"{name} predicts classes, and the target is {kind.noun}. Use {' or '.join(suited)}"
        )
    return getattr(rulelab, suited[name])


def name_of(learner: type) -> str:
    """Its name here, or else that of its class."""
    known = (pair for names in (LEARNERS, *_OF_OTHER_KINDS.values()) for pair in names.items())
    return next((name for name, own in known if own == learner.__name__), learner.__name__)
