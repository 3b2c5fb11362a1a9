"""Members and logos for tests."""

import io

from PIL import Image

from domainproof.accounts.invites import accept_invite, create_invite
from domainproof.accounts.sign_in.login_links import create_login_link, redeem_login_link
from domainproof.accounts.sign_in.sessions import resolve_session
from domainproof.accounts.users import insert_member
from domainproof.actors import Actor

CLIENT = "192.0.2.1"
PASSWORD = "correct horse battery"


def picture(kind, image=None):
    file = io.BytesIO()
    (image or Image.linear_gradient("L")).save(file, kind)
    return file.getvalue()


def secret_of(invitation):
    return invitation.url.rpartition("/")[2]


async def join(ctx, org, email, role="member", password=PASSWORD):
    """Accept an invitation, which costs a password hash. Returns a NewSession."""
    invitation = await create_invite(ctx, Actor.operator(org.id), email, role)
    return await accept_invite(ctx, secret_of(invitation), email.partition("@")[0], password, CLIENT)


async def follow_link(ctx, org, email=None):
    """Sign the first owner or a named member in with a link. Returns a NewSession."""
    return await redeem_login_link(
        ctx, (await create_login_link(ctx, Actor.operator(org.id), email)).secret, CLIENT
    )


async def first_owner(ctx, org):
    return (await resolve_session(ctx, (await follow_link(ctx, org)).secret)).actor


async def add_member(ctx, org, role, email=None):
    """The Actor of a new member without a password. Their address is ROLE@example.com unless given."""
    member = await ctx.db.write(
        insert_member, ctx.clock.now(), org.id, role, role, email or f"{role}@example.com"
    )
    return Actor(org.id, member.id, role, member.id)
