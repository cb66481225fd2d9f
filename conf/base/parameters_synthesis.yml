# new_participants, new_participants_and_stimuli, within_participant or pooled
protocol: new_participants

splits:
  folds: 5            # or all: leave out one participant at a time
  repeats: 1          # deal the folds this many times, and combine the results
  also_pooled: false  # run the paper's protocol beside the one above
  pooled_repeats: 5

synthesis:
  use: weighed                 # or poured, the paper's way: each counts like a real trial
  curve_decoders: []           # besides the headline, whose gain is traced over fewer people
  ratios: [5]                  # synthetic trials per real one; [] for real trials only
  pooled_ratios: [1, 2, 3, 5]
