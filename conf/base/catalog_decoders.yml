# decoding.decoders chooses among these. An entry of your own in conf/local/catalog.yml always runs.

_decoder: &decoder
  type: gaze_kedro.datasets.DecoderModelDataset
  metadata: {kedro-viz: {layer: models}}

ensemble.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.ensemble.Ensemble
  settings: {centre_people: "${runtime_params:decoding.centre_people}"}

random_forest.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.trees.RandomForest
  settings: {trees: "${runtime_params:decoding.forest_trees}"}

lightgbm.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.trees.LightGBM
  settings: {trees: "${runtime_params:decoding.boosting_rounds}"}

xgboost.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.trees.XGBoost
  settings: {trees: "${runtime_params:decoding.boosting_rounds}"}

hist_gradient_boosting.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.trees.HistGradientBoosting
  settings: {trees: "${runtime_params:decoding.boosting_rounds}"}

logistic_regression.decoder:
  <<: *decoder
  model: sklearn.linear_model.LogisticRegression
  settings: {C: 0.1, max_iter: 1000}

svm.decoder:
  <<: *decoder
  model: sklearn.svm.SVC

inception_time.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.inception_time.InceptionTime
  settings: ${runtime_params:decoding.inception_time}

# Baselines, which run in the benchmark.

tuned_logistic.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.baselines.tuned.Tuned
  settings: {kind: logistic}

tuned_svm.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.baselines.tuned.Tuned
  settings: {kind: svm}

tuned_forest.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.baselines.tuned.Tuned
  settings: {kind: forest}

minirocket.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.baselines.minirocket.MiniRocket

hidden_markov.decoder:
  <<: *decoder
  model: gaze_kedro.decoders.baselines.markov.HiddenMarkov
