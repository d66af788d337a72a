"""Classifiers that learn from running sums, so that they take new classes at any time and keep no rows."""
