# Fawcett (2008), PRIE: Table IV, against an SVM and the rules drawn from it.
datasets: [diabetes, breast, heart, dermatology-bb]

algorithms:
  - svm
  - svm-rules
  - prie
  - {name: prie, grid: {optimism: [0]}}
  - {name: prie, label: prie-closest, min_coverage: 1, rule_score: position}

metrics: [AUC, SIZE]
baseline: svm-rules
fold_test: paired-t
dataset_test: paired-t
twins: apart
