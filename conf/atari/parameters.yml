# Set gril.demonstrations.path to a folder of Atari-HEAD's trials.
gril:
  methods: [spotlight, spotlight_shuffled_gaze, gril, bc]
  seeds: 5
  demonstrations:
    held_out: 0.5
  training:
    stack_gap: 5  # for a stack: the trials keep every frame, and the simulator every fifth
