"""Demonstrations: the scripted pilot, and recordings on disk."""
