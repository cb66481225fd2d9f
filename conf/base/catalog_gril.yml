simulator:
  type: gaze_kedro.datasets.SimulatorDataset
  model: gaze_kedro.flight.simulator.ForestSimulator
  metadata: {kedro-viz: {layer: raw}}

scripted_flights:
  type: gaze_kedro.datasets.FolderDataset
  path: data/01_raw/scripted_demonstrations
  metadata: {kedro-viz: {layer: raw}}

frame_store:
  type: gaze_kedro.datasets.FolderDataset
  path: data/05_model_input/flight_frames
  metadata: {kedro-viz: {layer: raw}}

# A row per frame, with the path of its picture.
demonstrations:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/02_intermediate/${runtime_params:flight_folder}/demonstrations.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate, preview_args: {columns: [pitch, yaw, gaze_x, gaze_y]}}

demonstration_files:
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/02_intermediate/${runtime_params:flight_folder}/demonstration_files.json
  versioned: true
  metadata: {kedro-viz: {layer: intermediate}}

# A row per frame, in the order of its file in the frame store.
training_frames:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/${runtime_params:flight_folder}/training_frames.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [flight, yaw, gaze_x, gaze_y]}}

encoder:
  type: gaze_kedro.datasets.BytesDataset
  filepath: data/05_model_input/${runtime_params:flight_folder}/encoder.safetensors
  versioned: true
  metadata: {kedro-viz: {layer: model_input}}

"{method}.policies":
  type: gaze_kedro.datasets.PoliciesDataset
  filepath: data/06_models/${runtime_params:flight_folder}/{method}/policies.json
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{method}.onnx":
  type: gaze_kedro.datasets.OnnxDataset
  filepath: data/06_models/${runtime_params:flight_folder}/{method}/policy.onnx
  versioned: true
  metadata: {kedro-viz: {layer: models}}

"{method}.rollouts":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:flight_folder}/{method}/rollouts.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [scene, task, outcome]}}

flights:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flights.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, scene, outcome]}}

flight_summary:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flight_summary.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, completed, scene, task]}}

held_out_errors:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/held_out_errors.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, action_error, gaze_error]}}

games:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/games.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, seed, score]}}

game_summary:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/game_summary.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, score, score_low, score_high]}}

learning_curve:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/learning_curve.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [method, demonstrations, completed]}}

flight_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flight.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

flights_so_far:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:flight_folder}/flights_so_far.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
