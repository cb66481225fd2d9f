"""Recordings to a fixation table."""
