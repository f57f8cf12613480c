# Other readings of the APRIORI-SD paper, on the data sets and folds of uci.
datasets: [australian, breast-w, bridges-td, chess, diabetes, echo, german, heart, hepatitis,
  hypothyroid, ionosphere, iris-binary, {name: mutagen, optional: true},
  {name: mutagen-f, optional: true}, tic-tac-toe, vote, balance, car, glass, image, soya, waveform,
  wine]

algorithms:
  - {name: apriori-sd, grid: {quality: [wracc, weighted]}}
  - {name: apriori-c, grid: {selection: [best, best-per-class], rule_score: [own, local, averaged]}}
  - {name: cn2, grid: {significance: [0]}}

fold_test: paired-t
