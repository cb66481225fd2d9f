synthesis:
  ratios: []

decoding:
  decoders: [random_forest, lightgbm, xgboost, hist_gradient_boosting, logistic_regression]
