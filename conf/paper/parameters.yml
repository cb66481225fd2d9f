splits:
  also_pooled: true

synthesis:
  ratios: [1, 2, 3, 5]

gril:
  methods: [gril, bc, bc_cgl, agil, gril_shuffled_gaze]
  seeds: 3
  training:
    input_size: 224
