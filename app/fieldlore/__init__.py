"""The client, the command line and the HTTP API."""
