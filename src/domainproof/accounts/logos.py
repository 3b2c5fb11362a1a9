"""An organization's logo. Only a file that decodes as a picture is kept, whatever it is called."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from domainproof.accounts.profile import Profile, audit_profile, lock_profile
from domainproof.actors import Actor, Right, needs
from domainproof.context import Context
from domainproof.errors import InvalidInputError, NotFoundError, TooLargeError
from domainproof.ids import new_id
from domainproof.store.tables.organizations import logos

LARGEST_LOGO = 2 * 1024 * 1024
MOST_MEGAPIXELS = 10
# Pillow says MPO for the JPEGs of cameras that append a preview.
MEDIA_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg", "MPO": "image/jpeg", "WEBP": "image/webp"}
# Send these with a logo. A valid picture can hold a script too, which no browser must take it for.
LOGO_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "Cache-Control": "private, no-cache",
}

_DECODER = ThreadPoolExecutor(1, "logo")  # one at a time, since a small file can unpack to 40 MB


class Logo(NamedTuple):
    media_type: str
    content: bytes


@needs(Right.WRITE_ORG)
async def set_logo(ctx: Context, actor: Actor, content: bytes) -> Profile:
    if len(content) > LARGEST_LOGO:
        raise TooLargeError(f"A logo can have at most {LARGEST_LOGO // 1024**2} MiB.")
    media_type = await asyncio.get_running_loop().run_in_executor(_DECODER, _judge, content)
    return await ctx.db.write(_replace, ctx, actor, Logo(media_type, content))


@needs(Right.WRITE_ORG)
async def remove_logo(ctx: Context, actor: Actor) -> Profile:
    return await ctx.db.write(_replace, ctx, actor, None)


@needs(Right.READ_ORG)
async def get_logo(ctx: Context, actor: Actor) -> Logo:
    if logo := await ctx.db.read(read_logo, actor.org_id):
        return logo
    raise NotFoundError("This organization has no logo.")


def read_logo(tx: Connection, org_id: str) -> Logo | None:
    row = tx.execute(select(logos.c.media_type, logos.c.content).where(logos.c.org_id == org_id)).first()
    return Logo._make(row) if row else None


def _replace(tx: Connection, ctx: Context, actor: Actor, logo: Logo | None) -> Profile:
    before = lock_profile(tx, actor.org_id)
    tx.execute(delete(logos).where(logos.c.org_id == actor.org_id))
    if logo:
        tx.execute(insert(logos).values(id=new_id("logo"), org_id=actor.org_id, **logo._asdict()))
    return audit_profile(tx, ctx, actor, before)


def _judge(content: bytes) -> str:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP")) as image:
            if image.width * image.height <= MOST_MEGAPIXELS * 1_000_000:
                image.load()
                return MEDIA_TYPES[str(image.format)]
    except Image.DecompressionBombError:
        pass
    except Exception:  # Pillow's readers report damage with many kinds of exception
        raise InvalidInputError(
            "A logo must be a PNG, JPEG or WebP picture. This file is something else, or is damaged.",
            code="invalid_logo",
        ) from None
    raise InvalidInputError(f"A logo can have at most {MOST_MEGAPIXELS} megapixels.", code="invalid_logo")
