"""A ClickHouse client: embedded, or on the server that the settings name."""

from pathlib import Path

import clickhouse_connect
from clickhouse_connect.driver import Client

from fieldlore_infra.home import Home
from fieldlore_infra.settings import Settings


def connect(home: Home, settings: Settings, database: str = "default") -> Client:
    """A client runs one query at a time. Only one process may open the embedded engine."""
    if settings.clickhouse_url:
        dsn = settings.clickhouse_url.get_secret_value()
        return clickhouse_connect.get_client(
            dsn=dsn, database=database, autogenerate_session_id=False, form_encode_query_params=True
        )
    return embedded(home.folder("clickhouse"), database)


def embedded(folder: Path, database: str) -> Client:
    return clickhouse_connect.get_client(interface="chdb", path=str(folder), database=database)
