name: prie-roccer
datasets:
- {name: breast}
- {name: bupa}
- {name: ecoli-binary}
- {name: flag-prati}
- {name: german}
- {name: glass-binary}
- {name: haberman}
- {name: heart}
- {name: ionosphere}
- {name: chess}
- {name: letter-a}
- {name: new-thyroid-binary}
- {name: nursery-binary}
- {name: diabetes}
- {name: vehicle-binary}
algorithms:
- {name: roccer}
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
baseline: roccer
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
