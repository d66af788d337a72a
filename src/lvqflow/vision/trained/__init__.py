"""The network that `deep_lvq` trains: its weights, its forward pass, and what it remembers of its training images."""
