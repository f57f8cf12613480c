name: traffic
datasets:
- {name: stats19, path: stats19-part.parquet, target: skidding_and_overturning}
algorithms:
- name: apriori-sd
  params: {min_support: 0.0139, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000}
  grid:
    positive:
    - "No skidding"
- name: apriori-sd
  params: {min_support: 0.00263, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000}
  grid:
    positive: [Skidded]
- name: apriori-sd
  params: {min_support: 0.00179, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000}
  grid:
    positive:
    - "Skidded and overturned"
- name: apriori-sd
  params: {min_support: 0.00565, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000}
  grid:
    positive: [Overturned]
- name: apriori-sd
  label: apriori-sd-closest
  params: {min_support: 0.0139, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    stop: gain}
  grid:
    positive:
    - "No skidding"
- name: apriori-sd
  label: apriori-sd-closest
  params: {min_support: 0.00263, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    stop: gain}
  grid:
    positive: [Skidded]
- name: apriori-sd
  label: apriori-sd-closest
  params: {min_support: 0.00179, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    stop: gain}
  grid:
    positive:
    - "Skidded and overturned"
- name: apriori-sd
  label: apriori-sd-closest
  params: {min_support: 0.00565, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    stop: gain}
  grid:
    positive: [Overturned]
- name: cn2-sd
  params: {weighting: additive, significance: 0.99, beam_width: 5}
  grid:
    positive:
    - "No skidding"
- name: cn2-sd
  params: {weighting: additive, significance: 0.99, beam_width: 5}
  grid:
    positive: [Skidded]
- name: cn2-sd
  params: {weighting: additive, significance: 0.99, beam_width: 5}
  grid:
    positive:
    - "Skidded and overturned"
- name: cn2-sd
  params: {weighting: additive, significance: 0.99, beam_width: 5}
  grid:
    positive: [Overturned]
- name: subgroup-miner
  params: {beam_width: 10, max_length: 6, alpha: 1}
  grid:
    positive:
    - "No skidding"
- name: subgroup-miner
  params: {beam_width: 10, max_length: 6, alpha: 1}
  grid:
    positive: [Skidded]
- name: subgroup-miner
  params: {beam_width: 10, max_length: 6, alpha: 1}
  grid:
    positive:
    - "Skidded and overturned"
- name: subgroup-miner
  params: {beam_width: 10, max_length: 6, alpha: 1}
  grid:
    positive: [Overturned]
- name: apriori-sd
  label: all
  params: {min_support: 0.000139, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain}
  grid:
    positive:
    - "No skidding"
- name: apriori-sd
  label: all
  params: {min_support: 2.63e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain}
  grid:
    positive: [Skidded]
- name: apriori-sd
  label: all
  params: {min_support: 1.79e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain}
  grid:
    positive:
    - "Skidded and overturned"
- name: apriori-sd
  label: all
  params: {min_support: 5.65e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain}
  grid:
    positive: [Overturned]
- name: apriori-sd
  label: positives
  params: {min_support: 0.000139, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: positives}
  grid:
    positive:
    - "No skidding"
- name: apriori-sd
  label: positives
  params: {min_support: 2.63e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: positives}
  grid:
    positive: [Skidded]
- name: apriori-sd
  label: positives
  params: {min_support: 1.79e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: positives}
  grid:
    positive:
    - "Skidded and overturned"
- name: apriori-sd
  label: positives
  params: {min_support: 5.65e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: positives}
  grid:
    positive: [Overturned]
- name: apriori-sd
  label: negatives
  params: {min_support: 0.000139, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: negatives}
  grid:
    positive:
    - "No skidding"
- name: apriori-sd
  label: negatives
  params: {min_support: 2.63e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: negatives}
  grid:
    positive: [Skidded]
- name: apriori-sd
  label: negatives
  params: {min_support: 1.79e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: negatives}
  grid:
    positive:
    - "Skidded and overturned"
- name: apriori-sd
  label: negatives
  params: {min_support: 5.65e-05, min_confidence: 0, minimal: false, search: bound, max_nodes: 1000000,
    max_length: 10, stop: gain, weighting: negatives}
  grid:
    positive: [Overturned]
discretizer: kononenko
metrics: [COV, SIZE, WRACC]
validation: {holdout: 0.2106, repeats: 1, seed: 0}
baseline: "apriori-sd[positive=No skidding]"
fold_test: corrected-t
measure_on: test
count_default_rule: true
rule_cover: taken
time_limit: null
