gril:
  methods: [gril, bc, bc_cgl, agil, gril_plus]  # see catalog_methods.yml
  baseline: null         # the method that the others are compared with; by default bc
  seeds: 1               # policies per method, from `seed` upwards
  games: 10              # per policy, where the simulator is a Gymnasium game
  encoder_weights: null  # a local model.safetensors, instead of the download
  demonstrations:
    path: null     # your own recordings; without them a scripted pilot flies
    flights: 90    # scripted flights to learn from; those held out are flown as well
    held_out: 0.1  # a share of the recordings, or a list of their folders
  gaze:
    source: recorded  # or shuffled, sticks or none
    share: 1          # of the flights that keep their gaze
    noise: 0          # a standard deviation, in frame widths
  training:
    encoder: mobilenetv3_small_100.lamb_in1k  # any model of timm
    input_size: 112  # 56, 112 or 224
    steps: 1500
    batch_size: 32
    learning_rate: 0.002
    stack: 1      # frames seen at once
    stack_gap: 1  # rows of a recording per step of the simulator
    show_previous_action: false  # a test of causal confusion
  flights:
    scenes: [seen, unseen]  # see catalog_scenes.yml; [] flies nothing
    tasks: [stationary, moving]
    starts: test  # use validation while you tune anything
    start_count: 10
    rollouts: 5
  curve:
    methods: [gril, bc]
    flights: []  # numbers of demonstrations to learn from, such as [3, 10, 30, 90]
