class Unreadable(Exception):
    """The file itself is at fault, so reading it again will not help. The message names cause and remedy."""
