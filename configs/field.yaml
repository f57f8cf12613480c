# rulelab's learners against other packages' over a range of sizes, under two that are not readable.
# `make field` installs those packages and runs this. RuleKit needs Java.
# Or: pip install imodels six interpret-core lightgbm optbinning rulekit
#
# Each grid spans about 3 to 40 conditions. All else is the default, unless a comment says why not.
name: field

datasets: two-class

algorithms:
  - {name: scorecard, grid: {max_conditions: [3, 5, 10, 20, null]}}
  - {name: prie, grid: {max_rules: [2, 4, 8, 16]}}
  - {name: ripper, grid: {max_rules: [1, 2, 4, 16]}}
  - {name: apriori-sd, grid: {max_rules: [2, 4, 8, 16]}}
  # Its first rules are small and pure, so a list that is cut short predicts little.
  - {name: cba, grid: {min_support: [0.01, 0.1, 0.2]}}
  - {name: cart, grid: {max_leaf_nodes: [3, 5, 9, 13]}}
  - {name: discover, grid: {top: [2, 6, 16]}}

  - {name: sklearn.tree.DecisionTreeClassifier, label: tree, grid: {max_leaf_nodes: [3, 5, 9, 13]}}
  - {name: imodels.FIGSClassifier, label: figs, grid: {max_rules: [2, 4, 8, 12]}}
  # Without its inner cross-validation, imodels 3.0.4 picks the same penalty sooner.
  - {name: imodels.RuleFitClassifier, label: rulefit, cv: false, grid: {max_rules: [3, 8, 20]}}
  - {name: imodels.FastRiskScoreClassifier, label: fastriskscore, grid: {k: [3, 5, 10, 20]}}
  # The `top` columns by information value. By default a gap would score nothing, even where it tells.
  - {name: optbinning.Scorecard, label: optbinning, fit: {metric_missing: empirical}, grid: {top: [1, 2, 4, 12]}}
  # Rules for each class; 0 is its default, no limit.
  - {name: rulekit.classification.RuleClassifier, label: rulekit, grid: {max_rule_count: [1, 2, 4, 0]}}

  # Its default of 14 bags would take longer than all the rest together. One bag is a lower ceiling.
  - {name: interpret.glassbox.ExplainableBoostingClassifier, label: ebm, outer_bags: 1}
  # Not straight after RuleKit: Java goes on compiling for a moment, which counts in the next TIME.
  - {name: lightgbm.LGBMClassifier, label: lightgbm}

metrics: [AUC, ACC, BRIER, SIZE, CONDITIONS, TIME]
baseline: scorecard[max_conditions=10]
dataset_test: wilcoxon-holm
twins: once
validation: {folds: 5, seed: 0}
