"""Every decoder on every study."""
