"""Conversion of an ``rng`` argument to an integer seed."""

import secrets

import numpy as np

from knownet.utils.validation import validate_integer


def resolve_seed(rng: int | np.random.Generator | None) -> int:
    """Return `rng` as an integer seed that can be recorded, or a random seed if it is None."""
    if rng is None:
        return secrets.randbits(32)
    if isinstance(rng, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator):
        return int(np.random.default_rng(rng).integers(2**32))
    return int(validate_integer("the seed", rng, minimum=0))
