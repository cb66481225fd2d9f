"""Kedro datasets: where files and downloads enter and leave."""

from gaze_kedro.datasets.flight import (
    DemonstrationsDataset,
    PoliciesDataset,
    SimulatorDataset,
    TrainingSetDataset,
)
from gaze_kedro.datasets.outputs import (
    CsvDataset,
    DecoderDataset,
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
    "ChosenDecoderDataset",
    "CsvDataset",
    "DecoderDataset",
    "DemonstrationsDataset",
    "GeneratorDataset",
    "NewRecordingsDataset",
    "ParquetDataset",
    "PoliciesDataset",
    "ReportDataset",
    "SimulatorDataset",
    "StimuliDataset",
    "StudyDataset",
    "SyntheticStudyDataset",
    "TrainingSetDataset",
]
