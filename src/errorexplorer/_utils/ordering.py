"""Quick stable sorting, and runs of equal values."""

import numpy as np

from errorexplorer._utils.arrays import Array, Positions


def stable_order(keys: Array) -> Positions:
    """As a stable `argsort`. Whole numbers carry their row in the low bits, for a plain sort."""
    row_bits = len(keys).bit_length()
    if keys.dtype.kind == "i" and len(keys) and int(keys.max()) - int(keys.min()) < 2**63:
        steps: Positions = keys - np.int64(keys.min())
        if steps.max() >= 2 ** (63 - row_bits):
            steps //= np.gcd.reduce(steps)
        if steps.max() < 2 ** (63 - row_bits):
            steps <<= row_bits
            steps |= np.arange(len(keys))
            steps.sort()
            steps &= (1 << row_bits) - 1
            return steps
    return np.argsort(keys, kind="stable")


def run_starts(values: Array) -> Positions:
    """For each value, the place where its run of equal neighbours begins."""
    is_new = np.append(True, values[1:] != values[:-1])
    return np.maximum.accumulate(np.where(is_new, np.arange(len(values)), 0))
