"""The client, the command line and the HTTP API."""

from fieldlore.async_client import AsyncClient
from fieldlore.client import Client
from fieldlore.connection import FieldloreError

__all__ = ["AsyncClient", "Client", "FieldloreError"]
