seed: 0

compute:
  workers: null      # one per core, at most 8
  scheduler: null    # a Dask scheduler, such as tcp://10.0.0.5:8786, instead of local workers
  cache: data/cache  # finished fits; null turns reuse off
  cache_gb: 10       # beyond this, the fits unused for longest are dropped
