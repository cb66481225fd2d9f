"""Decoders, their scores and the report."""
