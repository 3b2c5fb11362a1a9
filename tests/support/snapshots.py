"""Everything that a database holds, to compare with what it held before."""

from contextlib import closing

from sqlalchemy import select

from domainproof.store.database import Database
from domainproof.store.engines import database_url
from domainproof.store.tables.columns import metadata


def all_rows(settings):
    with closing(Database(database_url(settings))) as db, db.transaction(write=False) as tx:
        return {
            name: tx.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in metadata.tables.items()
        }
