"""The agent that uses the libraries: it consults, checks actions, and wraps a language model."""
