"""The parts of a data set's section that a clinical paper needs: how well, and what was learned."""
