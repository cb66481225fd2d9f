splits:
  also_pooled: true

synthesis:
  use: poured
  ratios: [1, 2, 3, 5]

gril:
  methods:
    [gril_plus, bc_plus, gril_plus_shuffled_gaze, gril, bc, bc_cgl, agil, gabril, gril_shuffled_gaze]
  seeds: 3
  flights: {scenes: [test], start_count: 5, rollouts: 1}
  curve:
    methods: [gril_plus, bc_plus]
    flights: [10, 90]
