"""The HTTP API. Its process also keeps the views."""
