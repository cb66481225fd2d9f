"""Measures of how well synthetic trials stand in for real ones."""
