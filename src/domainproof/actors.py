"""Who is acting, in which organization, and what they may do."""

from dataclasses import dataclass
from typing import Literal, get_args

from domainproof.errors import ForbiddenError, InvalidInputError
from domainproof.text import listed, quoted

Role = Literal["member", "admin", "owner"]
TokenScope = Literal["domains:read", "domains:write", "scopes:read", "scopes:write", "org:read", "org:write"]

ROLES: tuple[Role, ...] = get_args(Role)  # lowest first
TOKEN_SCOPES: tuple[TokenScope, ...] = get_args(TokenScope)
_SEEN_BY_MEMBERS: tuple[TokenScope, ...] = ("domains:read", "scopes:read", "org:read")  # in the console


def read_role(text: str) -> Role:
    if text not in ROLES:
        raise InvalidInputError(f"{quoted(text)} is not a role. Use {listed(ROLES, 'or')}.")
    return text


def roles_above(role: Role) -> tuple[Role, ...]:
    return ROLES[ROLES.index(role) + 1 :]


def lower_role(one: Role, other: Role) -> Role:
    return min(one, other, key=ROLES.index)


@dataclass(frozen=True)
class Actor:
    """An API token, a person signed in to the console, or the operator at the command line."""

    org_id: str
    id: str  # the token's id, the user's id, or "operator"
    role: Role
    user_id: str | None = None  # the person behind it, if any
    scopes: frozenset[TokenScope] = frozenset(TOKEN_SCOPES)
    all_orgs: bool = False

    @classmethod
    def operator(cls, org_id: str) -> "Actor":
        return cls(org_id, "operator", "owner", all_orgs=True)

    @property
    def is_operator(self) -> bool:
        return self.id == "operator"

    @property
    def token_id(self) -> str | None:
        return self.id if self.id.startswith("tok_") else None

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require_role(self, role: Role) -> None:
        if not self.is_at_least(role):
            raise ForbiddenError(f"This needs the role {role}; yours is {self.role}.")

    def require_may_grant(self, role: Role) -> None:
        if not self.is_at_least(role):
            raise ForbiddenError(f"You cannot grant the role {role}, which is above yours, {self.role}.")

    def require_scopes_of(self, role: Role) -> None:
        """A person has no scopes to limit them, so a narrow token must not raise one to `role`."""
        opened = _SEEN_BY_MEMBERS if role == "member" else TOKEN_SCOPES
        if missing := [scope for scope in opened if scope not in self.scopes]:
            raise ForbiddenError(
                f"The role {role} can do more than this token, which lacks {listed(missing, 'and')}. "
                "Grant it in the console, or with a token that has those scopes too."
            )

    def require_scope(self, scope: TokenScope) -> None:
        if scope not in self.scopes:
            raise ForbiddenError(f"This needs a token with the scope {scope}.")
