"""PostgreSQL as operators set it up. These run with or without --postgres."""

import pytest
from sqlalchemy import inspect, text

from domainproof.context import open_context
from domainproof.errors import SettingsError
from domainproof.settings import Settings


@pytest.fixture
def opened(tmp_path):
    return lambda url: open_context(Settings(data_dir=tmp_path, database_url=url))


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (":hun@ter2@127.0.0.1:1/x", "%40"),
        (":hun@127.0.0.1/ter2@127.0.0.1:1/x", "%40"),
        ("@127.0.0.1:1/x?passwrd=hunter2", "passwrd"),
        ("@/x?host=127.0.0.1&port=hunter2", "port"),
    ],
)
async def test_a_mistake_in_the_url_is_named_without_the_password(opened, rest, cause):
    pytest.importorskip("psycopg")
    with pytest.raises(SettingsError, match=cause) as refusal:
        async with opened(f"postgresql://me{rest}"):
            pass
    assert "ter2" not in refusal.value.message


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
async def test_a_database_that_cannot_hold_all_text_is_refused(opened, postgres, encoding):
    name = postgres.create_database(f"template0 ENCODING '{encoding}' LOCALE 'C'")
    with pytest.raises(SettingsError, match=f"{encoding}.*UTF8"):
        async with opened(postgres.url(name)):
            pass


async def test_a_user_without_rights_is_told_so(opened, postgres):
    url = postgres.url(postgres.create_database())
    with pytest.raises(SettingsError, match=r"permission denied.*owner"):
        async with opened(f"{url}?options=-crole%3Dpg_monitor"):
            pass


async def test_the_options_of_the_url_apply_beside_ours(opened, postgres):
    url = postgres.url(postgres.create_database())
    with pytest.importorskip("psycopg").connect(url) as connection:
        connection.execute("CREATE SCHEMA proofs")

    async with opened(f"{url}?options=-csearch_path%3Dproofs") as ctx:
        with ctx.db.transaction() as tx:
            assert inspect(tx).has_table("domains", "proofs") and not inspect(tx).get_table_names("public")
            assert tx.scalar(text("SHOW lock_timeout")) == "8s"
