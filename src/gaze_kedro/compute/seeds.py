"""Every random choice descends from the one `seed` parameter."""

import random
import zlib

import numpy as np


def derive_seed(seed: int, *purpose: object) -> int:
    """An independent seed for a named purpose, the same in every process."""
    entropy = [seed, *(zlib.crc32(str(part).encode()) for part in purpose)]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)


def rng_for(seed: int, *purpose: object) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, *purpose))


def seed_globals(seed: int) -> None:
    """Seed the global generators, for libraries that take no seed."""
    random.seed(seed)
    np.random.seed(seed)
