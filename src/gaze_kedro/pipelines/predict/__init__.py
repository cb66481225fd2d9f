"""A saved decoder, applied to new recordings."""
