"""Models that take images: what `ImageModel` and the commands `predict`, `teach`, `new`, `show` and `undo` share."""
