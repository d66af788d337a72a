"""The life-long study. Its jobs, in order: index, select, extract, stream, aggregate, section."""
