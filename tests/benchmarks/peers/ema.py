"""All that a peer has to do: keep one moving average for each key."""

START = 0.5


def stepped(confidence, pass_rate, penalty):
    """In software engineering, whose multiplier is 2."""
    return 0.8 * confidence + 0.2 * pass_rate * (1 - min(1.0, 2 * penalty))
