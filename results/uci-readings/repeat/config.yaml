name: uci-readings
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
  grid:
    quality: [wracc, weighted]
- name: apriori-c
  grid:
    selection: [best, best-per-class]
    rule_score: [own, local, averaged]
- name: cn2
  grid:
    significance: [0]
- name: apriori-sd
  label: apriori-sd-uncapped
  params: {max_length: null, max_nodes: 1000000}
- name: apriori-sd
  label: apriori-sd-closest-uncapped
  params: {max_length: null, max_nodes: 1000000, stop: gain}
- name: apriori-c
  label: apriori-c-uncapped
  params: {max_length: null, max_nodes: 1000000}
- name: apriori-sd
  label: apriori-sd-negated
  params: {negated_items: true, max_nodes: 1000000}
- name: apriori-c
  label: apriori-c-negated
  params: {negated_items: true, max_nodes: 1000000}
discretizer: kononenko
metrics: [COV, SUP, SIZE, SIG, WRACC, ACC, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: "apriori-sd[quality=wracc]"
fold_test: paired-t
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
