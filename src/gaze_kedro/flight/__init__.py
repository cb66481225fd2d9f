"""Gaze-regularised flight: the simulator, demonstrations, policies and flights."""
