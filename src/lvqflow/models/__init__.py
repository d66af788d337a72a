"""Trained models with their names and preprocessing: what a model file holds."""
