name: prie-unseen
datasets:
- {name: balance}
- {name: bridges-td}
- {name: echo}
- {name: hepatitis}
- {name: hypothyroid}
- {name: iris-binary}
- {name: soya}
- {name: tic-tac-toe}
- {name: vote}
- {name: waveform}
- {name: wine}
algorithms:
- {name: prie}
- name: prie
  grid:
    min_coverage: [1]
discretizer: kononenko
metrics: [SIZE, AUC]
validation: {folds: 10, repeats: 1, seed: 0}
baseline: prie
fold_test: paired-t
dataset_test: paired-t
twins: once
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
