# Fawcett (2008), PRIE: Table II, against weighted voting of accuracy-maximising rules.
datasets: [breast, car-binary, cmc, {name: covtype, optional: true}, crx, german, glass-binary,
  image, chess, mushroom, nursery-binary, promoters, sonar, splice]

algorithms:
  - wvote
  - prie
  - {name: prie, grid: {optimism: [0]}}
  - {name: prie, label: prie-closest, min_coverage: 1, rule_score: position}

metrics: [AUC, SIZE]
fold_test: paired-t
dataset_test: paired-t
twins: apart
