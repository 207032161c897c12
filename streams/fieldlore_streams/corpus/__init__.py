"""The six libraries: how candidates and reviews become assets. Pure."""
