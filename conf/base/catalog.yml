# Saved when a run finishes, under the same version as its outputs.
run_record:
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/08_reporting/run.json
  versioned: true
