"""`lvqflow serve`: a model behind a JSON API, and the page that uses it."""
