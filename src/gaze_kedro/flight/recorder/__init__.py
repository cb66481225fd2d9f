"""Record a person's flights and gaze. Needs the `record` extra."""
