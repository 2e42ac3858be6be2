"""Matrix products that stay on one thread."""

import numpy as np

# OpenBLAS shares a larger product among threads, which on a busy machine makes a render many times slower.
MOST_MULTIPLICATIONS = 2**18


def product(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`left @ right`, written to `out` in strips across its longer side."""
    rows, columns = out.shape
    if rows * columns * len(right) <= MOST_MULTIPLICATIONS:
        return np.matmul(left, right, out)
    strip = MOST_MULTIPLICATIONS // (len(right) * min(rows, columns))
    if rows > columns:
        for start in range(0, rows, strip):
            np.matmul(left[start : start + strip], right, out=out[start : start + strip])
    else:
        for start in range(0, columns, strip):
            np.matmul(left, right[:, start : start + strip], out=out[:, start : start + strip])
    return out
