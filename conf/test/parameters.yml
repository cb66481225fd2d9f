# Budgets small enough for the test suite. The results mean nothing.
compute:
  workers: 1

splits:
  folds: 3
  pooled_repeats: 2

synthesis:
  ratios: [1]
  pooled_ratios: [1]

decoding:
  decoders: [random_forest]
  forest_trees: 20
  boosting_rounds: 10
  inception_time: {max_steps: 10, filters: 4}
  resamples: 200
  permutations: 39
