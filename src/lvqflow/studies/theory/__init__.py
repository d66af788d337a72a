"""The jobs of the theory study: one per scenario, then the tables."""
