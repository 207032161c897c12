"""Whatever runs a parser or a model."""
