"""The facial-expression study. Its jobs: index, register, extract, split, gram, classify, aggregate, section."""
