"""Faults under mixed load. A run records a history, and a judge reads it afterwards."""
