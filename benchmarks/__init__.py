"""Measurements behind the figures in docs/. Run one as `python -m benchmarks.NAME`."""
