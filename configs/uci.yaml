# The UCI study of Kavšek and Lavrač (2006), APRIORI-SD: their Tables 4 and 7 to 13, with PRIE added.
name: uci

datasets:
  # Two classes
  - australian
  - breast-w
  - bridges-td
  - chess
  - diabetes
  - echo
  - german
  - heart
  - hepatitis
  - hypothyroid
  - ionosphere
  - iris-binary
  - {name: mutagen, optional: true}      # not public in the paper's form: use --data-dir
  - {name: mutagen-f, optional: true}
  - tic-tac-toe
  - vote
  # More classes
  - balance
  - car
  - glass
  - image
  - soya
  - waveform
  - wine

discretizer: kononenko

algorithms:
  - apriori-sd                           # the original weighting: all covered rows
  - {name: apriori-sd, grid: {weighting: [positives, negatives]}}
  - apriori-c
  - {name: prie, optimism: 0.5}
  - {name: cn2, significance: 0.99}      # inferred from the published numbers of rules
  - ripper

baseline: apriori-sd
validation: {folds: 10, repeats: 1, seed: 0}
fold_test: paired-t
dataset_test: paired-t
twins: apart
rule_cover: taken                        # inferred from the published COV, SIZE and SUP
