"""The body of each workflow job: files in, files out."""
