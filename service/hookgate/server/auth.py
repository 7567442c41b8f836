"""Who is calling, and whether their role may."""

from typing import Any, cast

from litestar.connection import ASGIConnection
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException

from hookgate.admin.administration import Administration
from hookgate.gate.pipeline import Gate
from hookgate.model.errors import BadToken
from hookgate.server.connections import KNOWN
from hookgate.state.tokens import ROLES, Role, Token

Connection = ASGIConnection[Any, Any, Any, Any]

HOOK_TOKEN_PATHS = frozenset({"/v1/whoami", "/v1/check/answer", "/v1/check/denial", "/v1/check/tools"})


def gate_of(request: Connection) -> Gate:
    gate: Gate = request.app.state.gate
    return gate


def admin_of(request: Connection) -> Administration:
    admin: Administration = request.app.state.admin
    return admin


def bearer(header: str) -> str:
    scheme, _, secret = header.strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def require(request: Connection, *roles: Role) -> Token:
    """The request's token, if it is an admin's or has one of `roles`."""
    try:
        token = await gate_of(request).state.tokens.authenticate(bearer(request.headers.get("authorization", "")))
    except BadToken as error:
        raise NotAuthorizedException(str(error), headers={"www-authenticate": "Bearer"}) from None
    cast(dict[str, object], request.scope)[KNOWN] = True
    if token.role not in (*roles, "admin") and not (token.is_an_agents and "hook" in roles):
        needed = " or ".join(dict.fromkeys((*roles, "admin")))
        raise PermissionDeniedException(f"This needs a token with the role {needed}. This token's is {token.role}.")
    return token


async def keep_agents_out(request: Connection, handler: object) -> None:
    """Runs before a request is parsed, so that no route is open to the agent's token by an oversight."""
    token = await require(request, *ROLES)
    if token.is_an_agents and request.scope["path"] not in HOOK_TOKEN_PATHS:
        raise PermissionDeniedException(f"A {token.role} token can only submit events. Use a token of another role.")
