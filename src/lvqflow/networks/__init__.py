"""Pretrained image networks from Hugging Face: finding their weights, and running them. Needs the extra `deep`."""
