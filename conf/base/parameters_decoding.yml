decoding:
  decoders: [random_forest, lightgbm, xgboost, hist_gradient_boosting, logistic_regression, svm, inception_time]
  headline: ensemble       # always runs, gives the verdict and is saved; choose it before you look
  features: scanpath       # or means: the paper's mean x, y, duration and pupil
  families: [position, duration, saccades, pupil, length, areas]  # what every decoder may see
  own_features: []         # import paths of functions of one trial's fixations
  centre_people: false     # the ensemble takes features relative to each person's own mean
  positive: null           # the label that sensitivity refers to, where each person has one of two
  people_curve: [0.25, 0.5]  # shares of the training people for the learning curve
  forest_trees: 300
  boosting_rounds: 100
  inception_time:
    networks: 1  # the size of the ensemble
    epochs: 12
    max_steps: 800
    pretraining_steps: 900  # on synthetic trials, before it finishes on real ones
    window: 32   # fixations per training window
    filters: 24
    depth: 3
  resamples: 2000
  permutations: 999  # label shuffles for the ensemble
  refits: 39         # the most for any other headline, which must be refitted for each
