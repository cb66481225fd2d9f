"""From files on disk to one fixation table."""
