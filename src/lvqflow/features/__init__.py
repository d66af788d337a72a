"""Feature kernels on arrays, and running them over Dask."""
