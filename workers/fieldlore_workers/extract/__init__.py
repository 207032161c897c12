"""Finds advice in a passage: split into sentences, label each, then assemble proposals from the source's words."""
