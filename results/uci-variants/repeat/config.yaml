name: uci-variants
datasets:
- {name: australian}
- {name: breast-w}
- {name: bridges-td}
- {name: chess}
- {name: diabetes}
- {name: echo}
- {name: german}
- {name: heart}
- {name: hepatitis}
- {name: hypothyroid}
- {name: ionosphere}
- {name: iris-binary}
- {name: mutagen, optional: true}
- {name: mutagen-f, optional: true}
- {name: tic-tac-toe}
- {name: vote}
- {name: balance}
- {name: car}
- {name: glass}
- {name: image}
- {name: soya}
- {name: waveform}
- {name: wine}
algorithms:
- name: apriori-sd
  label: apriori-sd-closest
  params: {stop: gain}
- name: apriori-sd
  label: apriori-sd-closest
  params: {stop: gain}
  grid:
    weighting: [positives, negatives]
- name: apriori-c
  label: apriori-c-closest
  params: {selection: best, rule_score: own}
- name: apriori-sd
  label: footnote-4
  params: {min_support: 0.01, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000}
- name: apriori-sd
  label: footnote-4-closest
  params: {min_support: 0.01, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000, stop: gain}
discretizer: kononenko
metrics: [COV, SUP, SIZE, SIG, WRACC, ACC, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: apriori-sd-closest
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
