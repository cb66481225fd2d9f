gril:
  methods: [gril, bc, bc_cgl, agil, gril_plus]  # also: bc_plus, gabril, gril_shuffled_gaze
  seeds: 1               # policies per method, from `seed` upwards
  encoder_weights: null  # a local model.safetensors, instead of the download
  demonstrations:
    path: null   # your own recordings; without them a scripted pilot flies
    flights: 90
  training:
    encoder: mobilenetv3_small_100.lamb_in1k
    input_size: 112  # 56, 112 or 224
    steps: 1500
    batch_size: 32
    learning_rate: 0.002
  flights:
    scenes: [seen, unseen]
    tasks: [stationary, moving]
    starts: test  # use validation while you tune anything
    start_count: 10
    rollouts: 5
  curve:
    methods: [gril, bc]
    flights: []  # numbers of demonstrations to learn from, such as [3, 10, 30, 90]
