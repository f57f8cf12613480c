# PRIE's minimum coverage, on data that did not shape it: the bundled sets that only the APRIORI-SD
# paper uses. Other forms of a table of PRIE's are left out, such as australian, which is crx.
datasets: [balance, bridges-td, echo, hepatitis, hypothyroid, iris-binary, soya, tic-tac-toe, vote,
  waveform, wine]

algorithms:
  - prie
  - {name: prie, grid: {min_coverage: [1]}}

metrics: [SIZE, AUC]
fold_test: paired-t
dataset_test: paired-t
twins: once    # this list is ours, and not a paper's
