"""The jobs of the facial-expression study, in order: index, register, extract, classify, aggregate."""
