"""Configuration, parameters, hooks and the record of a run."""
