"""The facial-expression study. Its jobs, in order: index, register, extract, split, classify, aggregate, section."""
