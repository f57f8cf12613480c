"""Learn readable rules from a table, and measure rule learners against each other."""

from importlib import import_module
from typing import Any

from rulelab.moved import stand_in_for_gone_modules

__version__ = "0.2.0"
stand_in_for_gone_modules()

# Each name loads on first use, so that `rulelab --help` imports no numerical library.
_HOMES = {
    "InputError": "errors",
    "LimitError": "errors",
    "RulelabWarning": "errors",
    "load_dataset": "data.catalogue",
    "Discretizer": "data.cuts.discretizer",
    "Condition": "rules.condition",
    "Rule": "rules.rule",
    "RuleModel": "rules.model",
    "RuleLearner": "learners.base",
    "AprioriC": "learners.apriori_c",
    "AprioriSD": "learners.apriori_sd",
    "PRIE": "learners.prie",
    "CN2": "learners.cn2",
    "CN2SD": "learners.cn2_sd",
    "RIPPER": "learners.ripper",
    "SubgroupMiner": "learners.subgroup_miner",
    "ROCCER": "learners.roccer",
    "WVote": "learners.wvote",
    "SVM": "learners.svm",
    "SVMRules": "learners.svm_rules",
    "Scorecard": "learners.scorecard",
    "ScorecardRegressor": "learners.scorecard.regressor",
    "SurvivalScorecard": "learners.scorecard.survival",
    "CART": "learners.cart",
    "CBA": "learners.cba",
    "SubgroupClassifier": "discovery.learner",
    "SubgroupRegressor": "discovery.learner",
    "SurvivalSubgroups": "discovery.learner",
    "mine_rules": "learners.mining",
    "top_subgroups": "learners.mining",
    "save": "learners.saved",
    "load": "learners.saved",
    "explain": "rules.reasons",
    "evaluate": "reports.assessment",
    "to_sql": "learners.export",
    "validate": "evaluation.validation",
    "to_xlsx": "learners.export",
    "to_yaml": "learners.export",
    "discover": "discovery",
    "measure": "evaluation.own_measures",
    "load_config": "experiments.config",
    "run_experiment": "experiments.runner",
    "ResultFolder": "experiments.folder",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rulelab' has no attribute {name!r}")
    return getattr(import_module(f"rulelab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
