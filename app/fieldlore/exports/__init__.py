"""Skills and libraries as files for other programs."""
