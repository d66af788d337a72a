"""Trained models, with the names and the preprocessing that it takes to use them."""
