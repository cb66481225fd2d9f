"""Shared set-up for everything that trains with PyTorch. Importing this loads torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from gaze_kedro.compute.seeds import seed_globals


def start_torch(seed: int) -> torch.device:
    """Make torch repeatable and single-threaded, and return the GPU where there is one."""
    seed_globals(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    if not torch.cuda.is_available():
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    return torch.device("cuda")


@contextmanager
def without_subnormals() -> Iterator[None]:
    """Saturated softmaxes leave them, and they are very slow. SciPy's KD-tree needs them back."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
