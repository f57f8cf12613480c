# APRIORI-SD as its Table 1 reads: rules are chosen until no row or rule is left.
# The data sets and folds are those of uci.
datasets: [australian, breast-w, bridges-td, chess, diabetes, echo, german, heart, hepatitis,
  hypothyroid, ionosphere, iris-binary, {name: mutagen, optional: true},
  {name: mutagen-f, optional: true}, tic-tac-toe, vote, balance, car, glass, image, soya, waveform,
  wine]

algorithms:
  - {name: apriori-sd, label: apriori-sd-literal, stop: exhausted}

fold_test: paired-t
dataset_test: paired-t
twins: apart
