downloads:
  type: gaze_kedro.datasets.FolderDataset
  path: data/01_raw
  metadata: {kedro-viz: {layer: raw}}

# What the files hold. One of these two is usually empty.
recorded_fixations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/02_intermediate/${runtime_params:study_folder}/recorded_fixations.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {columns: [participant, trial, x, y]}}

recorded_samples:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/02_intermediate/${runtime_params:study_folder}/recorded_samples.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {columns: [participant, trial, x, y]}}

study_files:
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/02_intermediate/${runtime_params:study_folder}/study_files.json
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {keys: [study, passed_over]}}

detected_fixations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/02_intermediate/${runtime_params:study_folder}/detected_fixations.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {columns: [participant, trial, x, y]}}

# Only under study.sample=trial_means.
whole_scanpaths:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/02_intermediate/${runtime_params:study_folder}/whole_scanpaths.parquet
  versioned: true
  validator: gaze_kedro.scanpaths.schema.FIXATION_TABLE
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {columns: [participant, trial, x, y]}}

fixations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:study_folder}/fixations.parquet
  versioned: true
  validator: gaze_kedro.scanpaths.schema.FIXATION_TABLE
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [participant, task, x, y]}}

stimulus_pictures:
  type: gaze_kedro.datasets.StimuliDataset
  path: ${runtime_params:study.stimuli}
  metadata: {kedro-viz: {layer: raw}}

files_read:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/files.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [format, fixations, rows_left_out]}}

quality_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/quality.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
