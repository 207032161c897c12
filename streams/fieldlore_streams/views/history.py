"""One ClickHouse database of history. Its calls block, and any thread may make them."""

import copy
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from clickhouse_connect.driver import Client

Row = dict[str, Any]

FOLDER = Path(__file__).parent
STRETCH = 1 << 15  # offsets; steps are stored in stretches of the log
IDS_TO_A_QUERY = 4000
END_OF_TIME = datetime(2262, 1, 1, tzinfo=UTC)
LEDGER = "CREATE TABLE IF NOT EXISTS migrations (name String) ENGINE = ReplacingMergeTree ORDER BY name"


class History:
    def __init__(self, connect: Callable[[str], Client], database: str, copy_of: History | None = None) -> None:
        self.connect, self.database = connect, database
        self.clients: dict[int, Client] = {}
        with connect("default") as client:
            client.command(f"CREATE DATABASE IF NOT EXISTS `{database}`")
        self.scope: frozenset[str] | None = None
        if copy_of:
            for table in copy_of.tables():  # on disk these are hard links, so it takes no time and no room
                self.client.command(f"CREATE TABLE `{table}` CLONE AS `{copy_of.database}`.`{table}`")
            for view in copy_of.rows("views"):
                self.client.command(view["definition"].replace(copy_of.database, database))
        self._migrate()

    def tables(self) -> list[str]:
        return [row["name"] for row in self.rows("tables")]

    def within(self, fields: frozenset[str] | None) -> History:
        """The same history, without any row that names another field."""
        narrowed = copy.copy(self)
        narrowed.scope = fields
        return narrowed

    @property
    def client(self) -> Client:
        thread = threading.get_ident()
        if thread not in self.clients:
            self.clients[thread] = self.connect(self.database)
        return self.clients[thread]

    def _migrate(self) -> None:
        self.client.command(LEDGER)
        applied = {name for (name,) in self.client.query("SELECT name FROM migrations").result_rows}
        shipped = sorted((FOLDER / "migrations").glob("*.sql"))
        if newer := applied - {path.stem for path in shipped}:
            raise RuntimeError(f"a later fieldlore made these views (migration {max(newer)}): install that version")
        for path in shipped:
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
        found = self.client.query_arrow(_sql(query), parameters, use_strings=True)
        return found if self.scope is None else _within(found, self.scope)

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


def _within(found: pa.Table, scope: frozenset[str]) -> pa.Table:
    if "fields" in found.column_names:
        return found.filter(pa.array([scope.issuperset(fields) for fields in found["fields"].to_pylist()], pa.bool_()))
    if "field" in found.column_names:
        return found.filter(pc.is_in(found["field"].cast(pa.string()), pa.array(sorted(scope), pa.string())))
    return found


@cache
def _sql(query: str) -> str:
    return (FOLDER / "queries" / f"{query}.sql").read_text()
