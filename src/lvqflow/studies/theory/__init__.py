"""The theory study. Its jobs, in order: one for each scenario, aggregate, section."""
