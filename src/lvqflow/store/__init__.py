"""File formats and their versions."""
