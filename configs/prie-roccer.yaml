# Fawcett (2008), PRIE: Table III, against ROCCER.
datasets: [breast, bupa, ecoli-binary, flag-prati, german, glass-binary, haberman, heart,
  ionosphere, chess, letter-a, new-thyroid-binary, nursery-binary, diabetes, vehicle-binary]

algorithms:
  - roccer
  - prie
  - {name: prie, grid: {optimism: [0]}}
  - {name: prie, label: prie-closest, min_coverage: 1, rule_score: position}

metrics: [AUC, SIZE]
fold_test: paired-t
dataset_test: paired-t
twins: apart
