# With neither name nor path, a simulated study runs. docs/your-data.md explains each of these.
study:
  name: null              # borji2014, gazere, gear, greene2012, webqamgaze or wynn
  path: null              # a file or a folder
  files: null             # only these files of the folder, such as "*.asc"
  mirror: null            # another address for the published studies
  columns: {}             # for example {task: condition}, {score: age} or {covariates: [age]}; null uses no column for a role
  pattern: null           # labels in file names, such as <participant>_<task>
  design: null            # a table of labels
  areas: null             # a table of areas of interest
  numbers_are_labels: false  # true if a label that looks like a measurement is none
  trials_per_file: false  # true if a participant's files each count their trials from 1
  eye: null               # left or right; by default the right where both were tracked
  decimal: null           # point or comma, for a file that could be either
  rows: null              # samples or fixations; by default their content decides
  units: {}               # time and duration (s, ms, us, ns); position (px, normalised, deg)
  origin: null            # top_left, bottom_left or centre
  sampling_hz: null       # the rate of samples that have no clock
  lost_values: auto       # a list of the codes for lost gaze, or null for none
  min_confidence: 0.6     # samples below it are lost
  detection: {}           # method, threshold, min_duration, max_gap
  screen: null            # {width_px, height_px, width_cm, distance_cm}
  stimuli: null           # a folder of pictures to draw under the scanpaths
  exclude: {}             # lists under participants, trials and tasks
  clean: {}               # min_duration and max_duration in ms, off_screen, unlabelled, seconds
  window_seconds: null    # cut long recordings into trials of this length
  sample: scanpath        # or trial_means: each trial reduced to one row
