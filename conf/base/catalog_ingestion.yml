recordings:
  type: gaze_kedro.datasets.StudyDataset
  study: ${runtime_params:study}
  seed: ${runtime_params:seed}
  compute: ${runtime_params:compute}
  path: data/01_raw
  metadata: {kedro-viz: {layer: raw}}

fixations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:study_folder}/fixations.parquet
  versioned: true
  validator: gaze_kedro.scanpaths.schema.FIXATION_TABLE
  metadata: {kedro-viz: {layer: model_input}}

stimulus_pictures:
  type: gaze_kedro.datasets.StimuliDataset
  path: ${runtime_params:study.stimuli}
  metadata: {kedro-viz: {layer: raw}}

files_read:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/files.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

quality_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/quality.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
