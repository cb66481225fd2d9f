"""The `scanpath` generator: a sequence model of fixations."""

from gaze_kedro.generators.scanpath.generator import ScanpathGenerator

__all__ = ["ScanpathGenerator"]
