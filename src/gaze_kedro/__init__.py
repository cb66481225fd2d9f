"""Learn from gaze: task decoding and gaze-regularised flight."""
