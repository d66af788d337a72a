"""Users' data: reading tables and folders, and checking them. The subpackages have the layouts and the leaks."""
