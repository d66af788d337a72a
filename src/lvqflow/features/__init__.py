"""Feature kernels, on arrays alone."""
