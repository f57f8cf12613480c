# Other readings of the APRIORI-SD paper, one change at a time, on the data sets and folds of uci.
datasets: [australian, breast-w, bridges-td, chess, diabetes, echo, german, heart, hepatitis,
  hypothyroid, ionosphere, iris-binary, {name: mutagen, optional: true},
  {name: mutagen-f, optional: true}, tic-tac-toe, vote, balance, car, glass, image, soya, waveform,
  wine]

algorithms:
  - {name: apriori-sd, grid: {stop: [gain]}}
  - {name: apriori-sd, grid: {quality: [wracc, weighted]}}
  # With no least confidence every single item is a rule, so minimal rules would all be that short.
  - {name: apriori-sd, label: footnote-4, min_support: 0.01, min_confidence: 0, minimal: false,
     search: bound, max_nodes: 1000000}

fold_test: paired-t
