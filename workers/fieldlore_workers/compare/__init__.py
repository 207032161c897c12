"""Conflict classification: how two pieces of advice relate, by their scope and their action."""
