"""Each pipeline.py wires its nodes, which do the work by calling the packages below."""
