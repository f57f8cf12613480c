# rulelab's stop for APRIORI-SD, on data that did not shape it: the bundled sets that only the PRIE
# paper uses. Other forms of a table in uci are left out, such as crx, which is australian.
datasets: [bupa, cmc, dermatology-bb, ecoli-binary, flag, flag-prati, haberman, letter-a, mushroom,
  new-thyroid-binary, nursery-binary, optdigits, promoters, sonar, splice, vehicle-binary, yeast]

algorithms:
  - apriori-sd
  - {name: apriori-sd, grid: {stop: [gain]}}

metrics: [SIZE, COV, WRACC, ACC, AUC]
fold_test: paired-t
dataset_test: paired-t
twins: once    # this list is ours, and not a paper's
