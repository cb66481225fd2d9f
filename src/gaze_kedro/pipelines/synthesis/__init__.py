"""Folds, and synthetic trials for each fold."""
