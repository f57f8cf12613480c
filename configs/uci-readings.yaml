# Other readings of the APRIORI-SD paper, on the data sets and folds of uci.
datasets: [australian, breast-w, bridges-td, chess, diabetes, echo, german, heart, hepatitis,
  hypothyroid, ionosphere, iris-binary, {name: mutagen, optional: true},
  {name: mutagen-f, optional: true}, tic-tac-toe, vote, balance, car, glass, image, soya, waveform,
  wine]

algorithms:
  - {name: apriori-sd, grid: {quality: [wracc, weighted]}}
  - {name: apriori-c, grid: {selection: [best, best-per-class], rule_score: [own, local, averaged]}}
  - {name: cn2, grid: {significance: [0]}}
  # An exact search for these takes too long on chess, soya or image: each rule has a budget.
  - &uncapped {name: apriori-sd, label: apriori-sd-uncapped, max_length: null, max_nodes: 1000000}
  - {<<: *uncapped, label: apriori-sd-closest-uncapped, stop: gain}
  - {<<: *uncapped, name: apriori-c, label: apriori-c-uncapped}
  - &negated {name: apriori-sd, label: apriori-sd-negated, negated_items: true, max_nodes: 1000000}
  - {<<: *negated, name: apriori-c, label: apriori-c-negated}

fold_test: paired-t
dataset_test: paired-t
twins: apart
