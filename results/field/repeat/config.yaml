name: field
datasets:
- {name: australian}
- {name: breast}
- {name: breast-w}
- {name: bridges-td}
- {name: bupa}
- {name: car-binary}
- {name: chess}
- {name: crx}
- {name: dermatology-bb}
- {name: diabetes}
- {name: echo}
- {name: ecoli-binary}
- {name: flag-prati}
- {name: german}
- {name: glass-binary}
- {name: haberman}
- {name: heart}
- {name: hepatitis}
- {name: hypothyroid}
- {name: ionosphere}
- {name: iris-binary}
- {name: letter-a}
- {name: mushroom}
- {name: new-thyroid-binary}
- {name: nursery-binary}
- {name: promoters}
- {name: sonar}
- {name: tic-tac-toe}
- {name: vehicle-binary}
- {name: vote}
algorithms:
- name: scorecard
  grid:
    max_conditions: [3, 5, 10, 20, null]
- name: prie
  grid:
    max_rules: [2, 4, 8, 16]
- name: ripper
  grid:
    max_rules: [1, 2, 4, 16]
- name: apriori-sd
  grid:
    max_rules: [2, 4, 8, 16]
- name: cba
  grid:
    min_support: [0.01, 0.1, 0.2]
- name: cart
  grid:
    max_leaf_nodes: [3, 5, 9, 13]
- name: discover
  grid:
    top: [2, 6, 16]
- name: sklearn.tree.DecisionTreeClassifier
  label: tree
  grid:
    max_leaf_nodes: [3, 5, 9, 13]
- name: imodels.FIGSClassifier
  label: figs
  grid:
    max_rules: [2, 4, 8, 12]
- name: imodels.RuleFitClassifier
  label: rulefit
  params: {cv: false}
  grid:
    max_rules: [3, 8, 20]
- name: imodels.FastRiskScoreClassifier
  label: fastriskscore
  grid:
    k: [3, 5, 10, 20]
- name: optbinning.Scorecard
  label: optbinning
  params:
    fit: {metric_missing: empirical}
  grid:
    top: [1, 2, 4, 12]
- name: rulekit.classification.RuleClassifier
  label: rulekit
  grid:
    max_rule_count: [1, 2, 4, 0]
- name: interpret.glassbox.ExplainableBoostingClassifier
  label: ebm
  params: {outer_bags: 1}
- {name: lightgbm.LGBMClassifier, label: lightgbm}
discretizer: kononenko
metrics: [AUC, ACC, BRIER, SIZE, CONDITIONS, TIME]
validation: {folds: 5, repeats: 1, seed: 0}
baseline: "scorecard[max_conditions=10]"
fold_test: corrected-t
dataset_test: wilcoxon-holm
twins: once
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
