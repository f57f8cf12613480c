name: prie-svm
datasets:
- {name: diabetes}
- {name: breast}
- {name: heart}
- {name: dermatology-bb}
algorithms:
- {name: svm}
- {name: svm-rules}
- {name: prie}
- name: prie
  grid:
    optimism: [0]
- name: prie
  label: prie-closest
  params: {min_coverage: 1, rule_score: position}
discretizer: kononenko
metrics: [AUC, SIZE]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: svm-rules
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
