"""The values that all layers share, errors, settings and the registry of components."""
