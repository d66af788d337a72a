"""Protocols, tuning, the stream of objects, their scores, and the verdicts on the papers' claims."""
