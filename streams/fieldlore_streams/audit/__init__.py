"""Checks of the log and of the views, on a running system or on an exported bundle."""
