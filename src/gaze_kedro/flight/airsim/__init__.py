"""Flying in AirSim or Cosys-AirSim, through their own Python clients."""
