chosen_policy:
  type: gaze_kedro.datasets.ChosenPolicyDataset
  path: ${runtime_params:fly.policy}
  metadata: {kedro-viz: {layer: raw}}

fly.rollouts:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:fly_folder}/rollouts.parquet
  versioned: true
  metadata: {kedro-viz: {layer: model_output}}

fly.flights:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:fly_folder}/flights.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

fly.flight_summary:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:fly_folder}/flight_summary.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

fly.games:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:fly_folder}/games.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

fly.game_summary:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:fly_folder}/game_summary.csv
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

fly_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:fly_folder}/flight.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}
