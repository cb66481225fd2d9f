"""The `population` generator, which keeps only what several people have in common."""

from gaze_kedro.generators.population.generator import PopulationGenerator

__all__ = ["PopulationGenerator"]
