name: apriori-sd-unseen
datasets:
- {name: bupa}
- {name: cmc}
- {name: dermatology-bb}
- {name: ecoli-binary}
- {name: flag}
- {name: flag-prati}
- {name: haberman}
- {name: letter-a}
- {name: mushroom}
- {name: new-thyroid-binary}
- {name: nursery-binary}
- {name: optdigits}
- {name: promoters}
- {name: sonar}
- {name: splice}
- {name: vehicle-binary}
- {name: yeast}
algorithms:
- {name: apriori-sd}
- name: apriori-sd
  grid:
    stop: [gain]
discretizer: kononenko
metrics: [SIZE, COV, WRACC, ACC, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: apriori-sd
fold_test: paired-t
dataset_test: paired-t
twins: once
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
