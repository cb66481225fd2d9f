"{study}.benchmark_files":
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/02_intermediate/benchmark/{study}/study_files.json
  versioned: true
  metadata:
    kedro-viz: {layer: intermediate}

"{study}.benchmark_fixations":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/05_model_input/benchmark/{study}/fixations.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_input, preview_args: {columns: [participant, task, x, y]}}

"{study}.benchmark_rows":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/benchmark/{study}/scores.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [decoder, balanced_accuracy]}}

"benchmark_scores":
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/benchmark/benchmark.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [study, decoder, balanced_accuracy]}}

"benchmark_standings":
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/benchmark/standings.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [decoder, mean_rank, gain]}}

"benchmark_report":
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/benchmark/benchmark.html
  versioned: true
  metadata:
    kedro-viz: {layer: reporting}
