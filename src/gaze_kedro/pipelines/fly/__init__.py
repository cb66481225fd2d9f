"""A saved policy to flights."""
