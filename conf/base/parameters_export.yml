export:
  generator: population
  risk_limit: 0.65  # the highest membership AUC at which anything is written
  trials: 1000
  format: csv  # or parquet
