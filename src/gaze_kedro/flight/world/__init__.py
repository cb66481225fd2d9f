"""The simulated world without pictures: scenes, motion and collisions."""
