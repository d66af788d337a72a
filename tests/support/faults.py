"""Tasks that fail. Worker processes import them from here."""

import os


def die_once(marker, value):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return value
