synthetic_study:
  type: gaze_kedro.datasets.PartsDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/synthetic_study.${runtime_params:export.format}
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [participant, task, x, y]}}
