splits:
  also_pooled: true

synthesis:
  use: poured
  ratios: [1, 2, 3, 5]

gril:
  methods: [gril, bc, bc_cgl, agil, gril_plus, bc_plus, gabril, gril_shuffled_gaze]
  seeds: 3
  training:
    input_size: 224
  curve:
    flights: [3, 10, 30, 90]
