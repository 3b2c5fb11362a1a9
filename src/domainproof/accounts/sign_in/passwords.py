"""Hashes passwords with argon2id, off the event loop and within a fixed amount of memory.

All accounts with one e-mail address share a random salt. A sign-in then costs one hash, whether the address
has no account or many, so its duration tells nothing.
"""

import asyncio
import base64
import hmac
import threading
import unicodedata
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import argon2
from sqlalchemy import select

from domainproof.context import Context
from domainproof.errors import InvalidInputError, RateLimitedError
from domainproof.store.tables.accounts import users

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 256
MOST_WAITING = 32

_HASHER = argon2.PasswordHasher(time_cost=3, memory_cost=32 * 1024, parallelism=1)  # KiB
_THREADS = ThreadPoolExecutor(2, "argon2")
_places = threading.BoundedSemaphore(MOST_WAITING)


def check_new_password(password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InvalidInputError(f"A password must have {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters.")


async def hash_password(ctx: Context, email: str, password: str) -> str:
    of_address = select(users.c.password_hash).where(
        users.c.email == email, users.c.password_hash.is_not(None)
    )
    sibling = await ctx.db.read(lambda tx: tx.scalar(of_address.order_by(users.c.id).limit(1)))
    return await _hash(password, _recipe(sibling) if sibling else None)


async def matching_hashes(password: str, stored: Collection[str]) -> set[str]:
    """Return those of `stored` that were made from `password`. Takes as long when there are none."""
    if len(password) > LONGEST_PASSWORD:
        return set()
    recipes: Collection[str | None] = {_recipe(known) for known in stored} or [None]
    made = [await _hash(password, recipe) for recipe in recipes]
    return {known for known in stored if any(hmac.compare_digest(known, ours) for ours in made)}


def _recipe(password_hash: str) -> str:
    """Of `$argon2id$v=19$m=...$salt$digest`, all but the digest."""
    return password_hash.rpartition("$")[0]


async def _hash(password: str, recipe: str | None) -> str:
    if not _places.acquire(blocking=False):
        raise RateLimitedError("Too many people are signing in. Try again.", retry_after=timedelta(seconds=2))
    try:
        return await asyncio.get_running_loop().run_in_executor(_THREADS, _compute, password, recipe)
    finally:
        _places.release()


def _compute(password: str, recipe: str | None) -> str:
    # Keyboards compose accented letters differently.
    secret = unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
    if recipe is None:
        return _HASHER.hash(secret)
    costs = argon2.extract_parameters(f"{recipe}$")
    hasher = argon2.PasswordHasher(costs.time_cost, costs.memory_cost, costs.parallelism)
    return hasher.hash(secret, salt=base64.b64decode(f"{recipe.rpartition('$')[2]}=="))
