"""Users' data: reading tables and folders, and checking them for mistakes and leaks. `layouts` has the layouts."""
