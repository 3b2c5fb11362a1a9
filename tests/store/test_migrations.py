import asyncio
import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from domainproof.context import open_context
from domainproof.errors import SettingsError, UnavailableError
from domainproof.settings import Settings
from domainproof.store.tables.columns import metadata
from tests.support.programs import free_port


async def open_with(**settings):
    async with open_context(Settings(**settings)):
        pass


async def test_the_migrations_build_exactly_the_declared_schema(ctx):
    assert await ctx.db.read(lambda tx: compare_metadata(MigrationContext.configure(tx), metadata)) == []


async def test_a_newer_schema_is_refused(ctx, make_context):
    await ctx.db.write(
        lambda tx: tx.execute(text("UPDATE alembic_version SET version_num = '9999'")).rowcount
    )
    with pytest.raises(SettingsError, match="newer release"):
        await make_context()


async def test_processes_that_start_together_share_one_new_database(request, cli, tmp_path):
    cli.env["DOMAINPROOF_DATA_DIR"] = str(tmp_path / "new")
    if cli.env["DOMAINPROOF_DATABASE_URL"]:
        server = request.getfixturevalue("postgres")
        cli.env["DOMAINPROOF_DATABASE_URL"] = server.url(server.create_database())

    added = await asyncio.gather(*(asyncio.to_thread(cli.json, "add", "shop.test") for _ in range(3)))

    assert len({reply["domains"][0]["proof"]["token"] for reply in added}) == 1


async def test_a_new_installation_is_private(tmp_path):
    folder = tmp_path / "deep" / "data"
    await open_with(data_dir=folder)

    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}
    assert modes == {"data": 0o700, "domainproof.db": 0o600, "secret.key": 0o600}


async def test_a_damaged_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "domainproof.db").write_text("not a database " * 100)
    with pytest.raises(UnavailableError, match="not a database"):
        await open_with(data_dir=tmp_path)
    assert (tmp_path / "domainproof.db").read_text() == "not a database " * 100


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@db/x", "hunter2", "postgresql://me:hunter2@127.0.0.1:{}/x"]
)
async def test_a_bad_database_url_never_shows_its_password(tmp_path, url):
    with pytest.raises((SettingsError, UnavailableError)) as refusal:
        await open_with(data_dir=tmp_path, database_url=url.format(free_port()))
    assert "hunter2" not in str(refusal.value)


async def test_a_bad_ca_file_is_refused_at_the_start(tmp_path):
    with pytest.raises(SettingsError, match="ca_file"):
        await open_with(data_dir=tmp_path, network={"ca_file": tmp_path / "missing.pem"})
