"""Confidence, efficacy, curiosity, utility and the gate, for each agent and field. Pure."""
