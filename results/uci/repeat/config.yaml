name: uci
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
- {name: apriori-sd}
- name: apriori-sd
  grid:
    weighting: [positives, negatives]
- {name: apriori-c}
- name: prie
  params: {optimism: 0.5}
- name: cn2
  params: {significance: 0.99}
- {name: ripper}
discretizer: kononenko
metrics: [COV, SUP, SIZE, SIG, WRACC, ACC, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: apriori-sd
fold_test: paired-t
dataset_test: paired-t
twins: apart
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
