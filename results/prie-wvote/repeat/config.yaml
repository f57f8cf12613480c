name: prie-wvote
datasets:
- {name: breast}
- {name: car-binary}
- {name: cmc}
- {name: crx}
- {name: german}
- {name: glass-binary}
- {name: image}
- {name: chess}
- {name: mushroom}
- {name: nursery-binary}
- {name: promoters}
- {name: sonar}
- {name: splice}
algorithms:
- {name: wvote}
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
baseline: wvote
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
