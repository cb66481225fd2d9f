fidelity:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/fidelity.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

fidelity_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/fidelity.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
