# Fawcett (2007), PRIE: Table III, against ROCCER.
datasets: [breast, bupa, ecoli-binary, flag-prati, german, glass-binary, haberman, heart,
  ionosphere, chess, letter-a, new-thyroid-binary, nursery-binary, diabetes, vehicle-binary]

algorithms:
  - roccer
  - prie
  - {name: prie, label: prie-literal, min_coverage: 1, rule_score: cumulative}

metrics: [AUC, SIZE]
fold_test: paired-t
