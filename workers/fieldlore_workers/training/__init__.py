"""Training, under torch. Nothing on the live path imports this."""
