"""Files that are whole or absent, checksummed and versioned. A model's own format stands beside that model."""
