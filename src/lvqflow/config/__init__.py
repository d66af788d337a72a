"""Reading, checking and completing a config."""
