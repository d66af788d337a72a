"""The jobs of the life-long study, in order: index, select, extract, stream, aggregate."""
