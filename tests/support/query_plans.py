"""Measures what the database does for a call, in units that no clock or load affects."""

from sqlalchemy import event


async def work_for(ctx, call):
    return (await measured(ctx, call))[1]


async def measured(ctx, call):
    """The result of `await call()`, and SQLite's steps or the rows that PostgreSQL handles in its queries."""
    queries = []

    def note(_connection, _cursor, statement, parameters, *_):
        if statement.startswith("SELECT"):
            queries.append((statement, parameters))

    event.listen(ctx.db.engine, "before_cursor_execute", note)
    try:
        result = await call()
    finally:
        event.remove(ctx.db.engine, "before_cursor_execute", note)
    assert queries
    measure = _steps if ctx.db.is_sqlite else _rows
    return result, await ctx.db.read(lambda tx: sum(measure(tx, *query) for query in queries))


def _steps(tx, statement, parameters):
    steps, connection = [], tx.connection.driver_connection
    connection.set_progress_handler(lambda: steps.append(1), 10)
    try:
        connection.execute(statement, parameters).fetchall()
    finally:
        connection.set_progress_handler(None, 0)
    return len(steps)


def _rows(tx, statement, parameters):
    def handled(node):
        own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
        return own + sum(map(handled, node.get("Plans", ())))

    (explained,) = tx.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters).scalar_one()
    return handled(explained["Plan"])
