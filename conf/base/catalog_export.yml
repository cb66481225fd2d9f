synthetic_study:
  type: gaze_kedro.datasets.PartsDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/synthetic_study.${runtime_params:export.format}
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [participant, task, x, y]}}

trade_off:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/trade_off.csv
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [blur, membership_auc, margin_kept]}}

export_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/export.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
