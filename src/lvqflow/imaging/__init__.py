"""Reading images, finding eyes and registering faces."""
