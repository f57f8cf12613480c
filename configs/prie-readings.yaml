# Other readings of PRIE, on the bundled data sets of its Tables II and III.
datasets: [breast, bupa, car-binary, chess, cmc, crx, diabetes, ecoli-binary, flag-prati, german,
  glass-binary, haberman, heart, image, ionosphere, letter-a, mushroom, new-thyroid-binary,
  nursery-binary, promoters, sonar, splice, vehicle-binary]

algorithms:
  - {name: prie, grid: {optimism: [0.25, 0.75, 1]}}
  - {name: prie, grid: {min_coverage: [1, 5, 20]}}
  - {name: prie, grid: {rule_score: [cumulative, position]}}
  - {name: prie, label: prie-literal, min_coverage: 1, rule_score: cumulative}
  - {name: prie, label: prie-closest, min_coverage: 1, rule_score: position, grid: {optimism: [0]}}

metrics: [AUC, SIZE]
fold_test: paired-t
dataset_test: paired-t
twins: apart
