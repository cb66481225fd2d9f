"""Generators of synthetic scanpaths."""
