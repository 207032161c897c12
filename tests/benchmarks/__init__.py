"""Figures measured against peers. Run with `infra/just bench`."""
