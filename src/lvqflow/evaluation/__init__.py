"""Tuning, the window stream, and the scores that follow from predictions."""
