"""Running jobs: their calls and resources, which of them are due, the warm processes, Dask, and the cache."""
