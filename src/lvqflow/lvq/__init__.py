"""The mathematics of LVQ, on arrays alone. A variant is a rule and a metric, and any solver that suits can train it."""
