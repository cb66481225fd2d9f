folds:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:study_folder}/folds.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [participant, trial, fold, role]}}

generator_folds:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:study_folder}/generator_folds.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [participant, trial, fold, role]}}

"{generator}.synthetic_scanpaths":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:study_folder}/{generator}/synthetic_scanpaths.parquet
  versioned: true
  validator: gaze_kedro.scanpaths.schema.FIXATION_TABLE
  metadata:
    kedro-viz: {layer: synthetic, preview_args: {columns: [generator, task, x, y]}}

"{generator}.training_summary":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/06_models/${runtime_params:study_folder}/{generator}/training_summary.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: models, preview_args: {columns: [generator, fold, steps, ks]}}
