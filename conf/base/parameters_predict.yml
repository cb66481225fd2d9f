predict:
  path: null   # new recordings: a file or a folder
  model: null  # a decoder.skops saved by the decoding pipeline
