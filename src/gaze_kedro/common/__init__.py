"""Errors, options and text for spreadsheets, which every package uses."""
