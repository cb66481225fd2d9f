headline_predictions:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/headline_predictions.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [decoder, task, predicted]}}

real_only_predictions:
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/real_only_predictions.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [decoder, task, predicted]}}

"{generator}.augmented_predictions":
  type: gaze_kedro.datasets.ParquetDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/{generator}/augmented_predictions.parquet
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [decoder, task, predicted]}}

"{generator}.gain_by_people":
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/{generator}/gain_by_people.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [decoder, people, gain]}}

out_of_fold_predictions:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/out_of_fold.csv
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [decoder, task, predicted]}}

verdict_predictions:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/07_model_output/${runtime_params:study_folder}/verdict_predictions.csv
  versioned: true
  metadata:
    kedro-viz: {layer: model_output, preview_args: {columns: [participant, task, predicted]}}

verdict:
  type: gaze_kedro.datasets.JsonDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/verdict.json
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {keys: [verdict, sentence]}}

scores:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/scores.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [decoder, balanced_accuracy, r, generator]}}

controls:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/controls.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [control, balanced_accuracy, r]}}

feature_importance:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/feature_importance.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [family, accuracy_lost, r_lost]}}

cues:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/cues.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [feature, answer, r]}}

accuracy_by_viewing:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/accuracy_by_viewing.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [limit, unit, balanced_accuracy, r]}}

decoder:
  type: gaze_kedro.datasets.DecoderDataset
  filepath: data/06_models/${runtime_params:study_folder}/decoder.skops
  trusted: ${runtime_params:predict.trusted}
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

decoding_report:
  type: gaze_kedro.datasets.ReportDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/decoding.html
  versioned: true
  metadata: {kedro-viz: {layer: reporting}}

participants:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/participants.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [participant, predicted, accuracy, mae]}}

decoder_differences:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/decoder_differences.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [decoder, against, gain]}}

accuracy_by_people:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/accuracy_by_people.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [people, balanced_accuracy, r]}}

features:
  type: gaze_kedro.datasets.CsvDataset
  filepath: data/08_reporting/${runtime_params:study_folder}/features.csv
  versioned: true
  metadata:
    kedro-viz: {layer: reporting, preview_args: {columns: [participant, trial, x_mean, y_mean]}}
