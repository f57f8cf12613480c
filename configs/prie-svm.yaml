# Fawcett (2007), PRIE: Table IV, against an SVM and the rules drawn from it.
datasets: [diabetes, breast, heart, dermatology-bb]

algorithms:
  - svm
  - svm-rules
  - prie
  - {name: prie, label: prie-literal, min_coverage: 1, rule_score: cumulative}

metrics: [AUC, SIZE]
baseline: svm-rules
fold_test: paired-t
