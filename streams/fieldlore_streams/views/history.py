"""One ClickHouse database of history. Its calls block, and any thread may make them."""

import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
from clickhouse_connect.driver import Client

Row = dict[str, Any]

FOLDER = Path(__file__).parent
IDS_TO_A_QUERY = 4000
END_OF_TIME = datetime(2262, 1, 1, tzinfo=UTC)
LEDGER = "CREATE TABLE IF NOT EXISTS migrations (name String) ENGINE = ReplacingMergeTree ORDER BY name"


class History:
    def __init__(self, connect: Callable[[str], Client], database: str) -> None:
        self.connect, self.database = connect, database
        self.clients: dict[int, Client] = {}
        with connect("default") as client:
            client.command(f"CREATE DATABASE IF NOT EXISTS `{database}`")
        self._migrate()

    @property
    def client(self) -> Client:
        thread = threading.get_ident()
        if thread not in self.clients:
            self.clients[thread] = self.connect(self.database)
        return self.clients[thread]

    def _migrate(self) -> None:
        self.client.command(LEDGER)
        applied = {name for (name,) in self.client.query("SELECT name FROM migrations").result_rows}
        for path in sorted((FOLDER / "migrations").glob("*.sql")):
            if path.stem not in applied:
                for statement in filter(str.strip, path.read_text().split(";\n")):
                    self.client.command(statement)
                self.insert("migrations", [{"name": path.stem}])

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        self.client.insert(table, [[row[name] for name in rows[0]] for row in rows], list(rows[0]))

    def insert_columns(self, table: str, rows: pa.Table) -> None:
        self.client.insert_arrow(table, rows)

    def table(self, query: str, **parameters: Any) -> pa.Table:
        """Run a query from `queries/`. Values are bound by the server, never spliced in."""
        return self.client.query_arrow(_sql(query), parameters, use_strings=True)

    def rows(self, query: str, **parameters: Any) -> list[Row]:
        return list(self.table(query, **parameters).to_pylist())

    def rows_for(self, query: str, ids: Sequence[str], **parameters: Any) -> list[Row]:
        """A query that takes a list of ids, however many. No ids give no rows."""
        chunks = (list(ids[start : start + IDS_TO_A_QUERY]) for start in range(0, len(ids), IDS_TO_A_QUERY))
        return list(chain.from_iterable(self.rows(query, ids=chunk, **parameters) for chunk in chunks))

    def close(self) -> None:
        while self.clients:
            self.clients.popitem()[1].close()

    def drop(self) -> None:
        self.client.command(f"DROP DATABASE `{self.database}` SYNC")
        self.close()


@cache
def _sql(query: str) -> str:
    return (FOLDER / "queries" / f"{query}.sql").read_text()
