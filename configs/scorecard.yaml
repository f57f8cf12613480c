# Scorecard beside a random forest and four readable learners, on every bundled two-class set.
name: scorecard

datasets:
  # Those of Table III in the PRIE paper
  - breast
  - bupa
  - chess
  - diabetes
  - ecoli-binary
  - flag-prati
  - german
  - glass-binary
  - haberman
  - heart
  - ionosphere
  - letter-a
  - new-thyroid-binary
  - nursery-binary
  - vehicle-binary
  # The rest
  - australian
  - breast-w
  - bridges-td
  - car-binary
  - crx
  - dermatology-bb
  - echo
  - hepatitis
  - hypothyroid
  - iris-binary
  - mushroom
  - promoters
  - sonar
  - tic-tac-toe
  - vote

algorithms:
  - scorecard
  - {name: sklearn.ensemble.RandomForestClassifier, label: forest}
  - prie
  - ripper
  - cn2
  - name: sklearn.tree.DecisionTreeClassifier
    label: tree
    tune: {min_samples_leaf: [2, 5, 15, 40], folds: 3}

metrics: [AUC, ACC, BRIER, LOGLOSS, SIZE, CONDITIONS]
baseline: scorecard
validation: {folds: 10, repeats: 3, seed: 0}
