"""Kedro wiring. The logic lives in the domain packages."""
