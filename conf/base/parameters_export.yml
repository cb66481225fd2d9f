export:
  generator: scanpath
  trials: 1000
  format: csv  # or parquet
