"""Every event, by the part of the domain that it belongs to."""
