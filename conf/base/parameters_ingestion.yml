# With neither name nor path, a simulated study runs. docs/your-data.md explains each of these.
study:
  name: null              # borji2014 or greene2012
  path: null              # a file or a folder
  files: null             # only these files of the folder, such as "*.asc"
  mirror: null            # another address for the published studies
  columns: {}             # for example {task: condition}
  pattern: null           # labels in file names, such as <participant>_<task>
  design: null            # a table of labels
  trials_per_file: false  # true if a participant's files each count their trials from 1
  eye: null               # left or right; by default the right where both were tracked
  decimal: null           # point or comma, for a file that could be either
  screen: null            # {width_px, height_px, width_cm, distance_cm}
  stimuli: null           # a folder of pictures to draw under the scanpaths
  exclude: {}             # lists under participants, trials and tasks
  clean: {}               # min_duration and max_duration in ms, off_screen, unlabelled
  window_seconds: null    # cut long recordings into trials of this length
  sample: scanpath        # or trial_means: each trial reduced to one row
