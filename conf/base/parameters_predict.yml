predict:
  path: null     # new recordings: a file or a folder
  model: null    # a decoder.skops saved by the decoding pipeline
  design: null   # a table of labels for the new recordings, to score the decoder against
  abstain: true  # give no prediction for trials unlike the training data
  trusted: []    # the modules or classes of plug-ins that a saved decoder may import
