"""What a clinical paper asks beyond the scores: curves, a threshold, a p-value, and what the models learned."""
