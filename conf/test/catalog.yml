ctgan.generator:
  steps: 4
