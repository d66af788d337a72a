"""What the Snakefile and its job scripts need from Python."""
