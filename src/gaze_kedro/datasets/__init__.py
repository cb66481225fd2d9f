"""Kedro datasets: where files and downloads enter and leave."""

from gaze_kedro.datasets.outputs import CsvDataset, DecoderDataset, ParquetDataset, ReportDataset
from gaze_kedro.datasets.sources import GeneratorDataset, StudyDataset

__all__ = [
    "CsvDataset",
    "DecoderDataset",
    "GeneratorDataset",
    "ParquetDataset",
    "ReportDataset",
    "StudyDataset",
]
