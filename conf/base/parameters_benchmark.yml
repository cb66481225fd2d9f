benchmark:
  studies: null      # published studies; by default all, and [] for none
  path: null         # a folder with a file or a folder per study
  decoders: null     # by default every entry of the catalog
  most_trials: null  # cut larger studies to this many trials
