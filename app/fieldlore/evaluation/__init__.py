"""A model alone, with raw records, and with the libraries, on the same questions."""
