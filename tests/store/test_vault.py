import base64

import pytest
from sqlalchemy import MetaData, Table, insert, select

from domainproof.errors import SettingsError
from domainproof.store import vault
from domainproof.store.tables.columns import id_column, sealed_column

schema = MetaData()
notes = Table("notes", schema, id_column(), sealed_column("text"), sealed_column("other", nullable=True))


def test_a_secret_opens_only_in_its_own_row_and_column(ctx):
    sealed = ctx.vault.seal(notes.c.text, "1", "hunter2")
    altered = sealed[:-1] + bytes([sealed[-1] ^ 1])

    assert b"hunter2" not in sealed
    assert ctx.vault.unseal(notes.c.text, "1", sealed) == "hunter2"
    for wrong in [(notes.c.text, "2", sealed), (notes.c.other, "1", sealed), (notes.c.text, "1", altered)]:
        with pytest.raises(SettingsError):
            ctx.vault.unseal(*wrong)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Cannot read the key file"),
        (b"???", "damaged"),
        (base64.b64encode(bytes(32)), "does not match"),
    ],
)
async def test_a_missing_or_wrong_key_is_an_error_and_is_not_replaced(ctx, make_context, content, cause):
    path = ctx.settings.key_path
    path.unlink()
    if content:
        path.write_bytes(content)

    with pytest.raises(SettingsError, match=cause):
        await make_context()
    assert (path.read_bytes() if path.exists() else None) == content


async def test_after_a_rotation_the_new_key_alone_opens_everything(ctx, make_context, monkeypatch):
    monkeypatch.setattr(vault, "metadata", schema)
    with ctx.db.transaction() as tx:
        schema.create_all(tx)
        tx.execute(insert(notes).values(id="1", text=ctx.vault.seal(notes.c.text, "1", "hunter2")))
    path = ctx.settings.key_path

    assert await ctx.db.write(ctx.vault.rotate) == 1

    new_key, old_key = path.read_text().split()
    path.write_text(new_key)
    sealed = await ctx.db.read(lambda tx: tx.scalar(select(notes.c.text)))
    assert (await make_context()).vault.unseal(notes.c.text, "1", sealed) == "hunter2"
    path.write_text(old_key)
    with pytest.raises(SettingsError, match="does not match"):
        await make_context()


async def test_a_rotation_that_fails_leaves_the_key_file_as_it_was(ctx, monkeypatch):
    monkeypatch.setattr(vault, "metadata", schema)
    with ctx.db.transaction() as tx:
        schema.create_all(tx)
        tx.execute(insert(notes).values(id="1", text=ctx.vault.seal(notes.c.text, "2", "hunter2")))
    before = ctx.vault.keys()

    with pytest.raises(SettingsError, match="does not open"):
        await ctx.db.write(ctx.vault.rotate)

    assert ctx.vault.keys() == before


async def test_a_rotation_writes_through_a_link_to_the_key(ctx, tmp_path):
    link = ctx.settings.key_path
    shared = link.rename(tmp_path / "shared.key")
    link.symlink_to(shared)

    await ctx.db.write(ctx.vault.rotate)

    assert link.is_symlink() and len(shared.read_text().split()) == 2
