"""Applying a model of a table to new rows."""
