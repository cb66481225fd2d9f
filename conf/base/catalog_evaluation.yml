held_out_scores:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/held_out_scores.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [generator, ks, saccade_ks]}}

"{generator}.fidelity_scores":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/{generator}/fidelity_scores.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [generator, ks, saccade_ks]}}

fidelity:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/fidelity.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [generator, ks, saccade_ks]}}

fidelity_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/fidelity.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
