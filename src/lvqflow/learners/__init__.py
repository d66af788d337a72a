"""Update rules and training loops, on NumPy and Numba alone."""
