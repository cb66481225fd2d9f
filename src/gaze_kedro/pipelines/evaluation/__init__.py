"""How well each generator's trials stand in for real ones."""
