ctgan.generator:
  steps: 4

scanpath.generator:
  enabled: false
