# The traffic study of Kavšek and Lavrač (2006), on public STATS19 records: their sample is not
# public. Needs `rulelab datasets fetch stats19` or --data-dir. Each class stands against the rest.
dataset: stats19

algorithms:
  # Figures 1 and 7 to 9. `rulelab reproduce` adds the jack-knifed classes if the data has them,
  # and scales each min_support to ask for the same share of its class as in the paper.
  - &roc
    name: apriori-sd
    grid: &classes
      positive: [No skidding, Skidded, Skidded and overturned, Overturned]
    min_support: 0.01
    min_confidence: 0
    minimal: false       # or else, with no least confidence, every rule would be a single item
    search: bound
    max_nodes: 1000000   # for each rule; one from a search cut short is marked as not proven best
  - {<<: *roc, label: apriori-sd-closest, stop: gain}
  - {name: cn2-sd, grid: *classes, weighting: additive, significance: 0.99, beam_width: 5}
  - {name: subgroup-miner, grid: *classes, beam_width: 10, max_length: 6, alpha: 1}
  # Table 6. Its least WRAcc of 0 is `stop: gain`.
  - &deep {<<: *roc, label: all, min_support: 0.0001, max_length: 10, stop: gain}
  - {<<: *deep, label: positives, weighting: positives}
  - {<<: *deep, label: negatives, weighting: negatives}

metrics: [COV, SIZE, WRACC]
validation: {holdout: 0.2106}   # 1,585 of 7,525
dataset_test: paired-t
twins: apart
