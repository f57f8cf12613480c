# What the paper's claims need beside uci, on its data sets and folds. "Closest" is the reading
# without rulelab's own stop, and with APRIORI-C as the paper's list.
datasets: [australian, breast-w, bridges-td, chess, diabetes, echo, german, heart, hepatitis,
  hypothyroid, ionosphere, iris-binary, {name: mutagen, optional: true},
  {name: mutagen-f, optional: true}, tic-tac-toe, vote, balance, car, glass, image, soya, waveform,
  wine]

algorithms:
  - &closest {name: apriori-sd, label: apriori-sd-closest, stop: gain}
  - {<<: *closest, grid: {weighting: [positives, negatives]}}
  - {name: apriori-c, label: apriori-c-closest, selection: best, rule_score: own}
  # With no least confidence every single item is a rule, so minimal rules would all be that short.
  - &footnote {name: apriori-sd, label: footnote-4, min_support: 0.01, min_confidence: 0,
     minimal: false, search: bound, max_nodes: 1000000}
  - {<<: *footnote, label: footnote-4-closest, stop: gain}

fold_test: paired-t
dataset_test: paired-t
twins: apart
