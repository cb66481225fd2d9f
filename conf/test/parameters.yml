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
  decoders: []
  headline: random_forest
  people_curve: []
  forest_trees: 20
  boosting_rounds: 10
  inception_time: {max_steps: 10, pretraining_steps: 10, filters: 4}
  resamples: 200
  permutations: 19

gril:
  methods: [gril, bc]
  demonstrations: {flights: 2}
  training: {input_size: 56, steps: 10, batch_size: 8}
  flights: {tasks: [moving], starts: validation, start_count: 2, rollouts: 1}
