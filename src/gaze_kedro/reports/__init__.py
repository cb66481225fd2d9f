"""Figures, pages and terminal summaries."""
