"""What kedro-datasets lacks. These load and save, and compute nothing."""

from gaze_kedro.datasets.descriptions import (
    AirSimDataset,
    DecoderModelDataset,
    GeneratorDataset,
    GymnasiumDataset,
    MethodDataset,
    SceneDataset,
    SimulatorDataset,
)
from gaze_kedro.datasets.documents import JsonDataset, ReportDataset
from gaze_kedro.datasets.locations import (
    ChosenDecoderDataset,
    ChosenPolicyDataset,
    FolderDataset,
    StimuliDataset,
)
from gaze_kedro.datasets.models import BytesDataset, DecoderDataset, OnnxDataset, PoliciesDataset
from gaze_kedro.datasets.tables import CsvDataset, ParquetDataset, PartsDataset

__all__ = [
    "AirSimDataset",
    "BytesDataset",
    "ChosenDecoderDataset",
    "ChosenPolicyDataset",
    "CsvDataset",
    "DecoderDataset",
    "DecoderModelDataset",
    "FolderDataset",
    "GeneratorDataset",
    "GymnasiumDataset",
    "JsonDataset",
    "MethodDataset",
    "OnnxDataset",
    "ParquetDataset",
    "PartsDataset",
    "PoliciesDataset",
    "ReportDataset",
    "SceneDataset",
    "SimulatorDataset",
    "StimuliDataset",
]
