seed: 0

compute:
  workers: null      # one per core, at most 8
  cache: data/cache  # finished fits; null turns reuse off
  cache_gb: 10       # beyond this, the fits unused for longest are dropped
