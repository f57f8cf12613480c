name: prie-readings
datasets:
- {name: breast}
- {name: bupa}
- {name: car-binary}
- {name: chess}
- {name: cmc}
- {name: crx}
- {name: diabetes}
- {name: ecoli-binary}
- {name: flag-prati}
- {name: german}
- {name: glass-binary}
- {name: haberman}
- {name: heart}
- {name: image}
- {name: ionosphere}
- {name: letter-a}
- {name: mushroom}
- {name: new-thyroid-binary}
- {name: nursery-binary}
- {name: promoters}
- {name: sonar}
- {name: splice}
- {name: vehicle-binary}
algorithms:
- name: prie
  grid:
    optimism: [0.25, 0.75, 1]
- name: prie
  grid:
    min_coverage: [1, 5, 20]
- name: prie
  grid:
    rule_score: [cumulative, position]
- name: prie
  label: prie-literal
  params: {min_coverage: 1, rule_score: cumulative}
- name: prie
  label: prie-closest
  params: {min_coverage: 1, rule_score: position}
  grid:
    optimism: [0]
discretizer: kononenko
metrics: [AUC, SIZE]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: "prie[optimism=0.25]"
fold_test: paired-t
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
