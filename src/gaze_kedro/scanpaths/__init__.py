"""The fixation table and what is computed from it alone."""
