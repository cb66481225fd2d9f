"""Methods from elsewhere, which the benchmark compares the others with."""
