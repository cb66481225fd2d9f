"""Demonstrations to policies to flights."""
