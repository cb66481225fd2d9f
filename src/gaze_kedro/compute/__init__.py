"""Seeds, fingerprints and the cached pool of worker processes."""
