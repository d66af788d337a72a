"""Folds, the window stream and metrics."""
