"""Running jobs: their arguments, fingerprints and resources, Dask, and the cache."""
