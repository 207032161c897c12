"""What is learnt from, and which adapter is in use. Like the folds, it is pure."""
