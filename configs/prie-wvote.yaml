# Fawcett (2007), PRIE: Table II, against weighted voting of accuracy-maximising rules.
datasets: [breast, car-binary, cmc, {name: covtype, optional: true}, crx, german, glass-binary,
  image, chess, mushroom, nursery-binary, promoters, sonar, splice]

algorithms:
  - wvote
  - prie
  - {name: prie, label: prie-literal, min_coverage: 1, rule_score: cumulative}

metrics: [AUC, SIZE]
fold_test: paired-t
