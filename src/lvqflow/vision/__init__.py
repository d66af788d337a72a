"""Reading images and video, and registering faces. `features` has the extractors, and `objects` those of views."""
