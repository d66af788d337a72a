"""Learners of several yes-or-no categories from a stream of objects, seen through a short window."""
