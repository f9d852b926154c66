"""The residual of a discrete outcome that is normal when the model is right."""

import numpy as np

from errorexplorer._utils.arrays import Floats

# Keeps a quantile residual finite where the model gives the outcome no chance at all.
_LEAST_CHANCE = 1e-15


def quantile_residual(below: Floats, up_to: Floats, rng: np.random.Generator) -> Floats:
    """Dunn and Smyth's: a random place within the outcome's step of the fitted distribution."""
    from scipy.special import ndtri

    place = below + (up_to - below) * rng.random(len(below))
    return np.asarray(ndtri(place.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)), dtype=np.float64)
