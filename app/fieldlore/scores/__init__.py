"""Scores from outside: reading, checking and routing them."""
