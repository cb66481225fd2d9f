"""A synthetic study of any size."""
