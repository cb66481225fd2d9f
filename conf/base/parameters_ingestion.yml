# With neither name nor path, a simulated study runs.
study:
  name: null        # borji2014 or greene2012
  path: null        # a file or a folder
  mirror: null      # another address for the published studies
  columns: {}       # for example {task: condition}
  decimal: null     # point or comma, for a file that could be either
  screen: null      # {width_px, height_px, width_cm, distance_cm}
  exclude: {}       # lists under participants, trials and tasks
  sample: scanpath  # or trial_means: each trial reduced to one row
