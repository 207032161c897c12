"""An auditor's own SQL: one SELECT, over history's tables, with functions that only compute."""

import re

import orjson
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import DatabaseError

from fieldlore_streams.views.history import History, Row

LIMITS = {
    "final": 1,
    "max_execution_time": 60,
    "max_memory_usage": 2 << 30,
    "max_result_bytes": 200 << 20,
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_validate_utf8": 1,
    "date_time_output_format": "iso",
    "readonly": 1,
}
NODE = re.compile(r"( *)(\w+) ?(\S*)")
NODES = {
    *("SelectWithUnionQuery", "SelectIntersectExceptQuery", "SelectQuery", "Subquery", "WithElement", "ExpressionList"),
    *(
        "TablesInSelectQuery",
        "TablesInSelectQueryElement",
        "TableExpression",
        "TableIdentifier",
        "TableJoin",
        "ArrayJoin",
    ),
    *("Identifier", "Literal", "Function", "Asterisk", "QualifiedAsterisk", "ColumnsTransformerList"),
    *("ColumnsExceptTransformer", "OrderByElement", "WindowDefinition", "WindowListElement"),
}
UNAVAILABLE = {"Set": "SETTINGS", "ColumnsApplyTransformer": "APPLY", "ColumnsReplaceTransformer": "REPLACE"}
# Operators that the parser spells as functions, and the combinators that an aggregate's name may end in.
SYNTAX = {"lambda", "exists", "case", "casewithexpression", "grouping"}
COMBINATORS = re.compile(r"(?:if|array|distinct|ornull|ordefault)+$")


class BadQuery(Exception):
    """It is not SQL that an auditor may run."""


def query(history: History, sql: str, limit: int) -> list[Row]:
    """In a session of its own, since the embedded engine keeps a query's settings. Each event is one row."""
    try:
        with history.connect(history.database) as client:
            # Bound as a value, the text is parsed and not run. Inside brackets it can name no output file.
            parsed = client.query("SELECT formatQuerySingleLine({sql:String})", {"sql": sql}).result_rows[0][0]
            if not re.match(r"\(*(SELECT|WITH) ", parsed):
                raise BadQuery("only a SELECT can be run")
            bounded = f"SELECT * FROM ({parsed}) LIMIT {limit}"
            _check(client, bounded, history)
            answer = client.raw_query(bounded, settings=LIMITS, fmt="JSONEachRow")
            return [orjson.loads(line) for line in answer.splitlines()]
    except DatabaseError as error:
        raise BadQuery(str(error).replace(f"{history.database}.", "")[:1000]) from None


def _check(client: Client, sql: str, history: History) -> None:
    functions, columns = history.rows("functions"), {row["name"] for row in history.rows("columns")}
    harmless = {row["name"] for row in functions if row["is_harmless"]}
    others = {row["name"] for row in functions} - harmless - columns
    databases = {name.lower() for (name,) in client.query("SHOW DATABASES").result_rows}
    lines = client.raw_query(f"EXPLAIN AST {sql}", fmt="TabSeparated").decode(errors="replace").splitlines()
    parent = ""
    for _, kind, name in (found.groups() for line in lines if (found := NODE.match(line))):
        if kind not in NODES:
            raise BadQuery(f"a query cannot use {UNAVAILABLE.get(kind, kind)}")
        if kind == "Identifier" and name.lower() in others:  # a higher-order function takes another by its name
            raise BadQuery(f"{name} is the name of a function that is not available: call the column something else")
        if kind == "Function" and (parent == "TableExpression" or not _is_harmless(name.lower(), harmless)):
            raise BadQuery(f"the function {name} is not available: a query reaches only history's own tables")
        if kind in ("TableIdentifier", "Identifier") and "." in name and name.split(".")[0].lower() in databases:
            raise BadQuery(f"{name} is out of reach: name history's tables without a database")
        parent = kind


def _is_harmless(name: str, harmless: set[str]) -> bool:
    return name in SYNTAX or name in harmless or COMBINATORS.sub("", name) in harmless
