"""Using a trained model: opening and saving it, applying it to images, and showing what it has learned."""
