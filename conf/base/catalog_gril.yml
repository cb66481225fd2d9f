simulator:
  type: gaze_kedro.datasets.SimulatorDataset
  model: gaze_kedro.flight.simulator.ForestSimulator
  metadata: {kedro-viz: {layer: raw}}

demonstrations:
  type: gaze_kedro.datasets.DemonstrationsDataset
  recordings: ${runtime_params:gril.demonstrations.path}
  path: data/01_raw/scripted_demonstrations
  metadata: {kedro-viz: {layer: raw}}

training_frames:
  type: gaze_kedro.datasets.TrainingSetDataset
  path: data/05_model_input/flight_frames
  metadata: {kedro-viz: {layer: model_input}}

"{method}.policies":
  type: gaze_kedro.datasets.PoliciesDataset
  filepath: data/06_models/${runtime_params:flight_folder}/{method}/policies.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

flights:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flights.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

flight_summary:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flight_summary.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

learning_curve:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/learning_curve.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

flight_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flight.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

"{method}.onnx":
  type: gaze_kedro.datasets.OnnxDataset
  filepath: data/06_models/${runtime_params:flight_folder}/{method}/policy.onnx
  versioned: true
  metadata: {kedro-viz: {layer: models}}

flights_so_far:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flights_so_far.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
