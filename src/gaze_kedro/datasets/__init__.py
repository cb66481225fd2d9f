"""Kedro datasets: where files and downloads enter and leave."""

from gaze_kedro.datasets.flight import (
    AirSimDataset,
    DemonstrationsDataset,
    OnnxDataset,
    PoliciesDataset,
    SimulatorDataset,
    TrainingSetDataset,
)
from gaze_kedro.datasets.outputs import (
    CsvDataset,
    DecoderDataset,
    JsonDataset,
    ParquetDataset,
    ReportDataset,
    SyntheticStudyDataset,
)
from gaze_kedro.datasets.sources import (
    ChosenDecoderDataset,
    GeneratorDataset,
    NewRecordingsDataset,
    StimuliDataset,
    StudyDataset,
)

__all__ = [
    "AirSimDataset",
    "ChosenDecoderDataset",
    "CsvDataset",
    "DecoderDataset",
    "DemonstrationsDataset",
    "GeneratorDataset",
    "JsonDataset",
    "NewRecordingsDataset",
    "OnnxDataset",
    "ParquetDataset",
    "PoliciesDataset",
    "ReportDataset",
    "SimulatorDataset",
    "StimuliDataset",
    "StudyDataset",
    "SyntheticStudyDataset",
    "TrainingSetDataset",
]
