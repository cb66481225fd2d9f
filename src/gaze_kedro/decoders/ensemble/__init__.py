"""The `ensemble` decoder: how the eyes moved, and where they went compared with others."""

from gaze_kedro.decoders.ensemble.decoder import Ensemble

__all__ = ["Ensemble"]
