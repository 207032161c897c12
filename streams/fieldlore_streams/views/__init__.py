"""History in ClickHouse and assets in Qdrant, kept from the log."""
