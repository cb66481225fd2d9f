chosen_decoder:
  type: gaze_kedro.datasets.ChosenDecoderDataset
  path: ${runtime_params:predict.model}
  trusted: ${runtime_params:predict.trusted}
  metadata: {kedro-viz: {layer: raw}}

new_fixations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:predict_folder}/new_fixations.parquet
  versioned: true
  validator: gaze_kedro.scanpaths.schema.FIXATION_TABLE
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [participant, trial, x, y]}}

prediction_files:
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/02_intermediate/${runtime_params:predict_folder}/prediction_files.json
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

predictions:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:predict_folder}/predictions.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [participant, trial, predicted]}}

prediction_scores:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:predict_folder}/prediction_scores.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [n_predicted, balanced_accuracy]}}
