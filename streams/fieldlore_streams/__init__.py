"""The pure folds, the Faust processors that run them, and the views they feed."""
