"""Telling operators what happens: webhooks, silence and metrics."""
